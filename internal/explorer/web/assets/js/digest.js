// Answers the pages' questions from the digest in a report.
/** @import { Backend, Card, Diagram, Digest, Edge, Listed, Match, Neighbourhood, Page, Reach, Ref } from "./types.js" */
import { isOrigin } from "./kinds.js";
import { walk } from "./walk.js";

const WHOLE_GRAPH = 60;
const FAN_OUT = 8;
const LIMIT = 24;

/**
 * @template T
 * @param {Page<T>} all
 * @param {URLSearchParams} params
 * @param {(item: T) => string} text
 * @param {(item: T) => boolean} [keep]
 * @returns {Page<T>}
 */
function paged(all, params, text, keep = () => true) {
  const words = (params.get("q") ?? "").toLowerCase().split(/\s+/);
  const offset = Number(params.get("offset"));
  const items = all.items.filter((item) => keep(item) && words.every((word) => text(item).toLowerCase().includes(word)));
  return { total: items.length, items: items.slice(offset, offset + Number(params.get("limit") ?? 50)), omitted: all.total - all.items.length };
}

/** @param {Card[]} cards @param {string} written @returns {Ref} */
function find(cards, written) {
  const [name, key] = written.split(/:(?=\$)(.*)/s);
  if (cards.some((card) => card.name === name)) return { table: name };
  const card = cards.findLast((c) => name.startsWith(`${c.name}.`));
  const column = card && name.slice(card.name.length + 1);
  if (card && (card.open || card.columns.some((c) => c.name === column))) return { table: card.name, column, key };
  throw new Error(`${written} is not in this report's graph. 'bloodline report --tables' chooses what is drawn.`);
}

/** @param {{ path: Ref[], edges: Edge[] }} whole @param {Ref} start @param {boolean} complete @returns {Reach} */
function reachOf({ path, edges }, start, complete) {
  const others = path.filter((ref) => ref.table !== start.table || ref.column !== start.column);
  const items = [...Map.groupBy(others, (ref) => ref.table)].map(([name, refs]) => ({ name, columns: new Set(refs.map((ref) => ref.column)).size }));
  return { columns: items.reduce((sum, table) => sum + table.columns, 0), steps: edges.length, tables: { total: items.length, items }, complete };
}

/** @param {Digest} digest @param {URLSearchParams} params @returns {Neighbourhood} */
function neighbourhood({ graph, gaps, edges_cut, status }, params) {
  /** @param {Edge} edge */
  const followed = (edge) => params.get("mode") === "affect" || isOrigin(edge.kind);
  /** @type {Diagram} */
  const all = { ...graph, links: graph.links.filter(followed), edges: graph.edges.filter(followed) };
  const direction = params.get("direction");
  const ways = /** @type {const} */ (["up", "down"]).filter((way) => direction === way || !direction || direction === "both");
  const example = all.tables.findLast((card) => status.example.startsWith(`${card.name}.`)) ?? all.tables[0];
  const name = params.get("name") ?? (all.tables.length > WHOLE_GRAPH ? example.name : "");
  const centre = name ? find(all.tables, name) : { table: "" };
  const chosen = params.has("column") ? find(all.tables, params.get("column") ?? "") : centre;
  const column = chosen.column ? chosen : null;
  const depth = Number(params.get("depth") ?? 2);

  const shown = new Set(centre.table ? [centre.table] : depth > 0 || !column ? all.tables.map((card) => card.name) : []);
  const into = Map.groupBy(all.links, (link) => link.to.table);
  const outOf = Map.groupBy(all.links, (link) => link.from.table);
  /** @param {string} way @param {string} table */
  const hidden = (way, table) => {
    const neighbours = way === "up" ? into.get(table)?.map((link) => link.from.table) : outOf.get(table)?.map((link) => link.to.table);
    return [...new Set(neighbours)].filter((other) => !shown.has(other));
  };
  /** @param {string} way @param {string} table @param {number} most */
  const hop = (way, table, most) => hidden(way, table).slice(0, most).filter((other) => shown.add(other)).map((other) => [way, other]);

  let level = ways.map((way) => [way, centre.table]);
  for (let hops = 0; hops < depth; hops++) {
    const turns = Array.from({ length: FAN_OUT }, () => level).flat();
    level = turns.flatMap(([way, table]) => hop(way, table, shown.size > LIMIT ? 0 : 1));
  }
  const whole = column ? walk(all, column, ways) : { path: [], edges: [] };
  const room = shown.size + LIMIT;
  for (const ref of whole.path) if (shown.size < room) shown.add(ref.table);
  for (const expansion of params.getAll("expand")) {
    const [way, table] = expansion.split(/:(.*)/s);
    hop(way, table, FAN_OUT);
  }

  /** @param {Edge} edge */
  const drawn = (edge) => shown.has(edge.from.table) && shown.has(edge.to.table);
  const edges = whole.edges.filter(drawn);
  const path = whole.path.filter((ref) => shown.has(ref.table));
  const cards = all.tables.filter((card) => shown.has(card.name));
  const concerned = column ? cards.filter((card) => path.some((ref) => ref.table === card.name)) : cards;
  const doubts = concerned.flatMap((card) => (Object.hasOwn(gaps, card.name) ? [gaps[card.name]] : []));
  const first = [...new Map(doubts.flatMap((g) => g.first).map((gap) => [JSON.stringify(gap), gap])).values()];
  /** @param {Card} card */
  const borders = (card) => ways.some((way) => (way === "up" ? card.more_upstream : card.more_downstream));
  const reached = new Set(whole.path.map((ref) => ref.table));
  const complete = !edges_cut && !all.tables.some((card) => reached.has(card.name) && borders(card));
  const reach = column && reachOf(whole, column, complete);
  return {
    table: centre.table, column, path, reach, edges, links: all.links.filter(drawn), tags_missing: graph.tags_missing,
    tables: cards.map((card) => ({ ...card, more_upstream: hidden("up", card.name).length, more_downstream: hidden("down", card.name).length })),
    truncated: column ? !complete || edges.length < whole.edges.length : graph.truncated,
    bordering: concerned.filter(borders).map((card) => card.name),
    gaps: { total: Math.max(first.length, ...doubts.map((g) => g.total)), first },
  };
}

/** All that can be searched for. @param {Digest} digest */
function namesIn({ tags, databases, graph, keys }) {
  /** @type {Match[]} */
  const names = tags.tags.map((tag) => ({ kind: "tag", name: tag.name }));
  for (const { name } of databases.items) names.push({ kind: "database", name });
  for (const card of graph.tables) {
    names.push({ kind: "table", name: card.name, comment: card.comment });
    for (const c of card.columns) names.push({ kind: "column", name: `${card.name}.${c.name}`, table: card.name, comment: c.comment });
  }
  for (const name of keys) names.push({ kind: "key", name });
  return names;
}

/** @param {Digest} digest @returns {Backend} */
export function fromDigest(digest) {
  const names = namesIn(digest).sort((a, b) => a.name.length - b.name.length);
  return {
    status: async () => digest.status,
    databases: async (params) => paged(digest.databases, params, (database) => database.name),
    graph: async (params) => neighbourhood(digest, params),
    tags: async () => digest.tags,
    search: async (params) => ({ ...paged({ total: names.length, items: names }, params, (m) => `${m.name} ${m.comment ?? ""}`), pending: false }),
    owners: async (params) => paged(digest.owners, params, (owner) => owner.name),
    async tables(params) {
      const [database, owner, kind] = ["database", "owner", "kind"].map((name) => params.get(name));
      /** @param {Listed} t */
      const admits = (t) => (!database || t.database === database) && (!owner || t.owners.includes(owner));
      const byKind = Map.groupBy(digest.tables.items.filter(admits), (t) => t.kind);
      const counts = Object.fromEntries([...byKind].map(([name, tables]) => [name, tables.length]));
      return { counts, ...paged(digest.tables, params, (t) => `${t.name} ${t.comment ?? ""}`, (t) => admits(t) && (!kind || t.kind === kind)) };
    },
    async unused(params) {
      const kind = params.get("kind");
      return { ...digest.unused, ...paged(digest.unused, params, (waste) => waste.name, (waste) => !kind || waste.kind === kind) };
    },
    async tagged(params) {
      const tag = params.get("tag") ?? "";
      if (!Object.hasOwn(digest.tagged, tag)) throw new Error(`There is no tag "${tag}".`);
      return paged(digest.tagged[tag], params, (item) => item.name);
    },
    async ttl(params) {
      const status = params.get("status");
      return { ...digest.ttl, ...paged(digest.ttl, params, (t) => t.name, (t) => !status || t.status === status || (status === "too_short" && Boolean(t.too_short))) };
    },
    async coverage(params) {
      const code = params.get("code");
      return { ...digest.coverage, ...paged(digest.coverage, params, (f) => `${f.place.file} ${f.message} ${f.help ?? ""}`, (f) => !code || f.code === code) };
    },
  };
}
