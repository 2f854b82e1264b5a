/** @import { Changes, Edge, Neighbourhood, Ref, View } from "./types.js" */
/** @import { Scene } from "./diagram.js" */
import { backend } from "./backend.js";
import { DiagramView, edgeID } from "./diagram.js";
import { stepsDock, tableDock } from "./dock.js";
import { fill, h, icon, isTyping, keepingFocus } from "./dom.js";
import { count, nameOf } from "./format.js";
import { current, go, here, href, withParams } from "./route.js";
import { empty, gapsNotice, modeSwitcher, notice, qualified, switcher } from "./widgets.js";

/** @param {string} name @returns {Changes} */
const centred = (name) => ({ name, column: null, edge: null, table: null, expand: null });

/** @param {Neighbourhood} graph @param {URLSearchParams} params @returns {Scene} */
function sceneOf(graph, params) {
  const crowded = graph.tables.length > 12;
  /** @type {Scene["rowsFor"]} */
  const rowsFor = (card, onPath) => {
    if (graph.column) return card.name === graph.column.table ? 7 : onPath && graph.edges.length < 40 ? 3 : 0;
    if (card.name === graph.table) return 14;
    return (params.get("columns") ?? (crowded ? "hide" : "show")) === "show" ? 6 : 0;
  };
  return { diagram: graph, centre: graph.table, column: graph.column, path: graph.path, lit: graph.edges, complete: false, rowsFor };
}

/** @param {Neighbourhood} graph @param {URLSearchParams} params */
function controls(graph, params) {
  const hide = (params.get("columns") ?? (graph.tables.length > 12 ? "hide" : "show")) === "hide";
  const reset = { edge: null, expand: null };
  return [
    h("h1", "", graph.table ? [icon("table"), h("span", "clip", qualified(graph.table))] : "All tables"),
    h("span", "muted", graph.table ? count(graph.tables.length, "table") : graph.tables.length, graph.column && ` · ${count(graph.edges.length, "step")}`),
    h("span", "spacer"),
    (graph.table || graph.column) && switcher("Direction", "direction", [["up", "Upstream"], ["", "Both"], ["down", "Downstream"]], reset),
    modeSwitcher(),
    (graph.table || graph.column) && switcher("Hops", "depth", [
      ["0", graph.column ? "Path only" : "0 hops", "No other tables"], ["1", graph.column ? "1 hop" : "1"], ["", "2"], ["3", "3"], ["5", "5"],
    ], reset),
    !graph.column && h("a", { class: "button", href: here({ columns: hide ? "show" : "hide" }), "data-key": "columns" }, hide ? "Show columns" : "Hide columns"),
  ];
}

/** @param {Neighbourhood} graph */
function notices(graph) {
  return [
    graph.truncated && notice("note", "There is more than can be drawn at once. Expand a table with its + button, or choose a name further along."),
    graph.bordering?.length ? notice("note", `${count(graph.bordering.length, "table")} here lead on to others that this report leaves out.`) : null,
    graph.tags_missing && (graph.tags_missing === "pending" ? notice("note", "Tags are not shown yet: they are still being spread.") : notice("warning", `Tags are not shown: ${graph.tags_missing}`)),
    gapsNotice(graph.gaps, (places) => `There may be more, by way of ${places} that could not be followed`),
  ];
}

/** The edges to list, and the one whose SQL is shown. @param {Neighbourhood} graph @param {string | null} id */
function selection(graph, id) {
  const link = graph.links.find((each) => edgeID(each) === id);
  if (link) return { edges: graph.links.filter((each) => each.from.table === link.from.table && each.to.table === link.to.table), selected: link };
  return { edges: graph.edges, selected: graph.edges.find((each) => edgeID(each) === id) ?? /** @type {Edge | undefined} */ (graph.edges[0]) };
}

/** @returns {View} */
export function graphPage() {
  /** @type {{ graph: Neighbourhood, question: string, look: string | null } | undefined} */
  let drawn;
  /** What was last clicked, which should not jump. @type {{ ref: Ref, reframe: boolean } | undefined} */
  let held;
  let closed = "";

  /** A URL may name a column in place of its table. @param {Changes} changes */
  const changed = (changes) => here(current().params.has("name") ? { name: drawn?.graph.table, ...changes } : changes);
  const view = new DiagramView({
    column(ref) {
      const clicked = ref ?? drawn?.graph.column;
      held = clicked ? { ref: clicked, reframe: true } : undefined;
      go(changed({ column: ref && nameOf(ref), edge: null, table: null }));
    },
    expand(table, way) {
      held = { ref: { table }, reframe: false };
      go(here({ expand: [...current().params.getAll("expand"), `${way}:${table}`] }));
    },
    edge: (edge) => go(here({ edge: edgeID(edge), table: null })),
    table: (table) => go(here({ table })),
    centre: (table) => go(here(centred(table))),
  });
  const toolbar = h("div", "toolbar");
  const remarks = h("div", "remarks");
  const dock = h("aside", { class: "dock", "aria-label": "Details" });
  const element = h("div", "graph-page", toolbar, remarks, view.element, dock);

  const escape = new AbortController();
  document.addEventListener("keydown", (event) => {
    if (!element.isConnected) escape.abort();
    else if (event.key === "Escape" && closed && !isTyping(event) && !current().params.has("file")) go(closed);
  }, { signal: escape.signal });

  /** @param {Neighbourhood} graph @param {URLSearchParams} params */
  function showDock(graph, params) {
    const card = graph.tables.find(({ name }) => name === params.get("table"));
    const { edges, selected } = selection(graph, params.get("edge"));
    const scrolled = dock.querySelector(".steps ul")?.scrollTop ?? 0;
    if (card) closed = here({ table: null });
    else closed = selected || graph.column ? changed({ edge: null, column: null }) : "";
    keepingFocus(() => fill(dock, card ? tableDock(card, closed, centred) : closed && stepsDock(graph, edges, selected, closed)));
    dock.querySelector(".steps ul")?.scrollTo(0, scrolled);
    dock.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
    return { card, selected };
  }

  /** @type {View["update"]} */
  async function update(params, status, signal) {
    const asked = withParams({ edge: null, table: null, columns: null }, params);
    const [question, look] = [`${status.version} ${asked}`, params.get("columns")];
    const before = drawn;
    const graph = before?.question === question ? before.graph : await backend.graph(asked, signal);
    signal.throwIfAborted();
    if (graph.tables.length === 0) return void fill(element, h("div", "page", empty("The graph has no tables", h("a", { href: href("coverage") }, "See what the scan found"))));
    drawn = { graph, question, look };
    keepingFocus(() => fill(toolbar, controls(graph, params)));
    fill(remarks, notices(graph));
    const { card, selected } = showDock(graph, params);
    if (graph !== before?.graph || look !== before.look) {
      view.draw(sceneOf(graph, params), held?.ref);
      if (held?.reframe === false) view.reveal(graph.tables.map(({ name }) => name).filter((name) => name === held?.ref.table || !before?.graph.tables.some((old) => old.name === name)));
      else view.frame(Boolean(held));
    } else if (card) {
      setTimeout(() => signal.aborted || view.reveal([card.name]), 400); // not under the second half of a double click
    } else if (selected) {
      view.reveal([selected.from.table, selected.to.table]);
    }
    held = undefined;
    view.select(card ? undefined : selected);
    if (graph.tags_missing === "pending") addTags(asked, params, signal).catch(() => {}); // the notice stays
  }

  /** @param {URLSearchParams} asked @param {URLSearchParams} params @param {AbortSignal} signal */
  async function addTags(asked, params, signal) {
    await backend.tags(asked, signal);
    const { tables, tags_missing } = await backend.graph(asked, signal);
    if (signal.aborted || !drawn) return;
    const graph = Object.assign(drawn.graph, { tables, tags_missing });
    fill(remarks, notices(graph));
    view.draw(sceneOf(graph, params));
    view.select(selection(graph, params.get("edge")).selected);
  }

  return { element, update };
}
