/** @import { Changes, Neighbourhood, Reach, Ref, View } from "./types.js" */
/** @import { Scene } from "./diagram.js" */
import { backend } from "./backend.js";
import { DiagramView } from "./diagram.js";
import { stepsDock, tableDock } from "./dock.js";
import { fill, h, keepingFocus } from "./dom.js";
import { count, nameOf, number } from "./format.js";
import { fontsLoaded } from "./measure.js";
import { iconOf } from "./nature.js";
import { current, go, here, href, withParams } from "./route.js";
import { findEdge, identify } from "./steps.js";
import { empty, gapsNotice, modeSwitcher, notice, ownerLinks, qualified, switcher } from "./widgets.js";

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
  return {
    diagram: graph, centre: graph.table, column: graph.column, lit: graph.edges, complete: false, rowsFor,
    path: graph.path, pathTables: new Set(graph.path.map((ref) => ref.table)).size, pathKnown: graph.reach?.complete ?? true,
  };
}

/** @param {Neighbourhood} graph @param {URLSearchParams} params */
function controls(graph, params) {
  const hide = (params.get("columns") ?? (graph.tables.length > 12 ? "hide" : "show")) === "hide";
  const reset = { edge: null, expand: null };
  const centre = graph.tables.find((card) => card.name === graph.table);
  return [
    h("h1", "", centre ? [iconOf(centre), h("span", "", qualified(centre.name))] : "All tables"),
    h("span", "muted", centre?.owners && ["owned by ", ownerLinks(centre.owners), " · "], centre ? count(graph.tables.length, "table") : graph.tables.length, graph.reach && ` · ${count(graph.reach.steps, "step")}`),
    h("span", "spacer"),
    (graph.table || graph.column) && switcher("Direction", "direction", [["up", "Upstream"], ["", "Both"], ["down", "Downstream"]], reset),
    modeSwitcher(),
    (graph.table || graph.column) && switcher("Hops", "depth", [
      ["0", graph.column ? "Path only" : "0 hops", "No other tables"], ["1", graph.column ? "1 hop" : "1"], ["", "2"], ["3", "3"], ["5", "5"],
    ], reset),
    !graph.column && h("a", { class: "button", href: here({ columns: hide ? "show" : "hide" }), "data-key": "columns" }, hide ? "Show columns" : "Hide columns"),
  ];
}

/** All that the path reaches, which may be more than is drawn. @param {Neighbourhood} graph @param {Reach} reach */
function reachNotice(graph, reach) {
  const drawn = new Set(graph.tables.map((card) => card.name));
  const undrawn = reach.tables.total - reach.tables.items.filter(({ name }) => drawn.has(name)).length;
  const unlisted = reach.tables.total - reach.tables.items.length;
  const summary = [
    `The path has ${reach.complete ? "" : "at least "}${count(reach.columns, "more column")} in ${count(reach.tables.total, "table")}.`,
    `${number(graph.edges.length)} of its ${count(reach.steps, "step")} are drawn${undrawn > 0 ? `, and ${count(undrawn, "table")} left out` : ""}.`,
    !reach.complete && "It was not followed to its end, so any other table may be on it too.",
  ];
  /** @param {Reach["tables"]["items"][number]} table */
  const item = ({ name, columns }) => h("li", "",
    h("a", { href: here({ name, column: graph.column && nameOf(graph.column), table: name, edge: null, expand: null }) }, name), ` ${count(columns, "column")}`, !drawn.has(name) && ", not drawn");
  return notice(reach.complete ? "note" : "warning", h("details", "reach", h("summary", "", summary.filter(Boolean).join(" ")),
    h("ul", "", reach.tables.items.map(item), unlisted > 0 && h("li", "", `and ${number(unlisted)} more, which 'bloodline trace' lists`))));
}

/** @param {Neighbourhood} graph @param {boolean} stepGone */
function notices(graph, stepGone) {
  return [
    stepGone && notice("warning", "The step that this link names is not in this view of the graph any more."),
    graph.truncated && (graph.reach ? reachNotice(graph, graph.reach) : notice("note", "Some of these tables are joined by more statements than are listed.")),
    graph.bordering?.length ? notice("note", `${count(graph.bordering.length, "table")} here lead on to others that this report leaves out.`) : null,
    graph.tags_missing && (graph.tags_missing === "pending" ? notice("note", "Tags are not shown yet: they are still being spread.") : notice("warning", `Tags are not shown: ${graph.tags_missing}`)),
    gapsNotice(graph.gaps, (places) => `There may be more, by way of ${places} that could not be followed`),
  ];
}

/** The edges to list, and the one whose SQL is shown: the first, unless the URL names one. @param {Neighbourhood} graph @param {string | null} id */
function selection(graph, id) {
  const link = findEdge(graph.links, id);
  if (link) return { edges: graph.links.filter((each) => each.from.table === link.from.table && each.to.table === link.to.table), selected: link };
  return { edges: graph.edges, selected: id ? findEdge(graph.edges, id) : graph.edges.at(0) };
}

/** @returns {View} */
export function graphPage() {
  /** @type {{ graph: Neighbourhood, question: string, version: string, look: string | null } | undefined} */
  let drawn;
  /** What was last clicked, which should not jump. @type {{ ref: Ref, reframe: boolean } | undefined} */
  let held;
  let closed = "";
  /** The table whose columns are listed, and what narrows them. */
  let filter = { table: "", text: "" };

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
    edge: (edge) => go(here({ edge: edge.id, table: null })),
    table: (table) => go(here({ table })),
    centre: (table) => go(here(centred(table))),
  });
  const toolbar = h("div", "toolbar");
  const remarks = h("div", "remarks");
  const dock = h("aside", { class: "dock", "aria-label": "Details" });
  const element = h("div", "graph-page");

  const escape = new AbortController();
  document.addEventListener("keydown", (event) => {
    if (!element.isConnected) escape.abort();
    else if (event.key === "Escape" && closed && !event.defaultPrevented && !current().params.has("file")) go(closed);
  }, { signal: escape.signal });

  /** @param {Neighbourhood} graph @param {URLSearchParams} params */
  function showPanels(graph, params) {
    const card = graph.tables.find(({ name }) => name === params.get("table"));
    const { edges, selected } = selection(graph, params.get("edge"));
    const sameList = filter.table === (card?.name ?? "");
    const scrolled = sameList ? (dock.querySelector("ul")?.scrollTop ?? 0) : 0;
    if (!sameList) filter = { table: card?.name ?? "", text: "" };
    if (card) closed = here({ table: null });
    else closed = selected || graph.column ? changed({ edge: null, column: null }) : "";
    const onPath = new Set(graph.path.filter((ref) => ref.table === card?.name).map((ref) => ref.column));
    keepingFocus(() => {
      fill(toolbar, controls(graph, params));
      fill(remarks, notices(graph, params.has("edge") && !selected));
      fill(dock, card ? tableDock(card, onPath, filter, closed, centred) : closed && stepsDock(graph, edges, selected, closed));
    });
    dock.querySelector("ul")?.scrollTo(0, scrolled);
    dock.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
    return { card, selected };
  }

  /** @param {URLSearchParams} asked @param {AbortSignal} signal */
  async function load(asked, signal) {
    const [graph] = await Promise.all([backend.graph(asked, signal), fontsLoaded]);
    identify(graph);
    return graph;
  }

  /** @type {View["update"]} */
  async function update(params, status, signal) {
    const asked = withParams({ edge: null, table: null, columns: null }, params);
    const [question, look] = [String(asked), params.get("columns")];
    const before = drawn;
    const sameQuestion = before?.question === question;
    const graph = sameQuestion && before.version === status.version ? before.graph : await load(asked, signal);
    signal.throwIfAborted();
    if (graph.tables.length === 0) {
      drawn = undefined;
      return void fill(element, h("div", "page", empty("The graph has no tables", h("a", { href: href("coverage") }, "See what the scan found"))));
    }
    if (!toolbar.isConnected) fill(element, toolbar, remarks, view.element, dock);
    drawn = { graph, question, look, version: status.version };
    const hadFocus = element.contains(document.activeElement);
    const subject = filter.table ? { table: filter.table } : (before?.graph.column ?? undefined);
    const { card, selected } = showPanels(graph, params);
    if (sameQuestion && graph !== before.graph) { // a new scan, which leaves the view where the user has put it
      view.draw(sceneOf(graph, params), view.landmark());
    } else if (graph !== before?.graph || look !== before.look) {
      view.draw(sceneOf(graph, params), held?.ref);
      if (held?.reframe === false) view.reveal(graph.tables.map(({ name }) => name).filter((name) => name === held?.ref.table || !before?.graph.tables.some((old) => old.name === name)));
      else view.frame(Boolean(held));
    } else if (card) {
      setTimeout(() => signal.aborted || view.reveal([card.name]), 400); // not under the second half of a double click
    } else if (selected && params.has("edge")) {
      view.reveal([selected.from.table, selected.to.table]);
    }
    held = undefined;
    view.select(card ? undefined : selected);
    if (hadFocus && document.activeElement === document.body) view.focus(subject);
    if (graph.tags_missing === "pending") addTags(asked, params, signal).catch(() => {}); // the notice stays
  }

  /** @param {URLSearchParams} asked @param {URLSearchParams} params @param {AbortSignal} signal */
  async function addTags(asked, params, signal) {
    await backend.tags(asked, signal);
    const { tables, tags_missing } = await backend.graph(asked, signal);
    if (signal.aborted || !drawn) return;
    const graph = Object.assign(drawn.graph, { tables, tags_missing });
    const { card, selected } = showPanels(graph, params);
    view.draw(sceneOf(graph, params), view.landmark());
    view.select(card ? undefined : selected);
  }

  return { element, update };
}
