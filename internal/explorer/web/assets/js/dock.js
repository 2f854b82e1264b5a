// The panel below the graph: the steps of a path with their SQL, or the columns of a table.
/** @import { Card, Changes, Child, Edge, Neighbourhood, Ref } from "./types.js" */
import { describe, tagMarks } from "./card.js";
import { edgeID } from "./diagram.js";
import { fill, h, icon } from "./dom.js";
import { count, nameOf, number } from "./format.js";
import { KINDS, sample } from "./kinds.js";
import { here } from "./route.js";
import { sourceView } from "./sql.js";
import { empty, placeLink, qualified, tagChip } from "./widgets.js";

/** The most columns or steps that are listed at once. */
const MOST_LISTED = 1000;

/** @param {string} url */
const closer = (url) => h("a", { class: "tool", href: url, "aria-label": "Close the panel", title: "Close (Esc)" }, icon("close"));

/** @param {Ref} ref */
const endName = (ref) => h("span", { class: "name", title: nameOf(ref) },
  ref.column && h("span", "muted clip", `${ref.table}.`), h("span", "clip", ref.column ? nameOf(ref).slice(ref.table.length + 1) : ref.table));

/** @param {Edge} edge @param {boolean} selected */
function step(edge, selected) {
  return h("li", "", h("a", { href: here({ edge: edgeID(edge) }), "aria-current": selected && "true", "data-key": `step ${edgeID(edge)}` },
    endName(edge.from), sample(edge.kind, edge.certain), endName(edge.to)));
}

/** @param {Neighbourhood} graph @param {Ref} ref @returns {Child} */
function aboutColumn(graph, ref) {
  const column = graph.tables.find((card) => card.name === ref.table)?.columns.find(({ name }) => name === ref.column);
  return [h("h2", { title: nameOf(ref) }, qualified(nameOf(ref))), column?.tags?.map(tagChip), h("span", "muted clip", [column?.type, column?.comment].filter(Boolean).join(" · "))];
}

/**
 * @param {Neighbourhood} graph
 * @param {Edge[]} edges
 * @param {Edge | undefined} selected
 * @param {string} closed The URL without the panel.
 */
export function stepsDock(graph, edges, selected, closed) {
  const title = graph.column && !(selected && !selected.from.column) ? aboutColumn(graph, graph.column) : h("h2", "", count(edges.length, "statement"), " between these tables");
  const nothing = "No step leads to it or from it in this direction and mode. Affect also follows filters and conditions.";
  return [
    h("div", "steps", h("header", "", title), edges.length > 0
      ? h("ul", { "aria-label": "Steps" }, edges.slice(0, MOST_LISTED).map((edge) => step(edge, edge === selected)))
      : empty("No steps", nothing)),
    h("div", "evidence",
      h("header", "", selected && [
        h("strong", "", KINDS[selected.kind].label), h("span", "muted clip", KINDS[selected.kind].meaning, !selected.certain && "; a guess"),
        h("span", "spacer"), placeLink(selected.place),
      ], !selected && h("span", "spacer"), closer(closed)),
      selected && sourceView(selected.place)),
  ];
}

/** @param {Card} card @param {string} closed @param {(name: string) => Changes} centred */
export function tableDock(card, closed, centred) {
  const list = h("ul", { class: "columns", "aria-label": `Columns of ${card.name}` });
  const label = `Filter ${count(card.columns.length, "column")}`;
  const input = h("input", { type: "search", placeholder: label, "aria-label": label, spellcheck: "false", "data-key": "filter columns", oninput: () => show() });
  function show() {
    const query = input.value.trim().toLowerCase();
    const found = card.columns.filter((column) => describe(column).toLowerCase().includes(query));
    fill(list, found.slice(0, MOST_LISTED).map((column) => {
      const name = nameOf({ table: card.name, column: column.name });
      return h("li", "", h("a", { href: here({ column: name, table: null, edge: null }), title: describe(column), "data-key": `column ${name}` },
        h("span", "text", column.name), tagMarks(column.tags), h("span", "muted clip", column.comment), h("span", "type", column.partition ? "partition" : column.type)));
    }), found.length > MOST_LISTED && h("li", "muted", `${number(found.length - MOST_LISTED)} more; filter to find them`), found.length === 0 && h("li", "muted", "No column matches."));
  }
  show();
  return h("div", "inspector",
    h("header", "", icon(card.view ? "view" : "table"), h("h2", "", qualified(card.name)), card.tags?.map(tagChip),
      card.owner && h("span", "muted", `Owned by ${card.owner}`), h("span", "muted clip", card.comment, card.open && " No DDL lists all of its columns."), h("span", "spacer"), placeLink(card.place),
      h("label", "filter-box", icon("search"), input), h("a", { class: "button", href: here(centred(card.name)) }, "Centre on it"), closer(closed)),
    list);
}
