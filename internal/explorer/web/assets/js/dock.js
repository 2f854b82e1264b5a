// The panel below the graph: the steps of a path with their SQL, or the columns of a table.
/** @import { Card, Changes, Child, Column, Edge, Neighbourhood, Ref } from "./types.js" */
import { describe, tagMarks } from "./card.js";
import { classes, fill, h, icon } from "./dom.js";
import { count, nameOf, number } from "./format.js";
import { KINDS, sample } from "./kinds.js";
import { iconOf, NATURES } from "./nature.js";
import { here } from "./route.js";
import { sourceView } from "./sql.js";
import { breakable, empty, ownerLinks, placeLink, qualified, tagChip } from "./widgets.js";

/** The most columns or steps that are listed at once. */
const MOST_LISTED = 1000;

/** @param {string} url */
const closer = (url) => h("a", { class: "tool closer", href: url, "aria-label": "Close the panel", title: "Close (Esc)" }, icon("close"));

/** @param {Ref} ref */
const endName = (ref) => h("span", "name",
  ref.column && h("span", "muted", breakable(`${ref.table}.`)), breakable(ref.column ? nameOf(ref).slice(ref.table.length + 1) : ref.table));

/** @param {Edge} edge @param {boolean} selected */
function step(edge, selected) {
  const { file, line } = edge.place;
  return h("li", "", h("a", { href: here({ edge: edge.id }), "aria-current": selected && "true", "data-key": `step ${edge.id}` },
    endName(edge.from), sample(edge.kind, edge.certain), endName(edge.to), h("span", { class: "line-number", title: `${file}:${line}` }, `:${line}`)));
}

/** @param {Neighbourhood} graph @param {Ref} ref @returns {Child} */
function aboutColumn(graph, ref) {
  const column = graph.tables.find((card) => card.name === ref.table)?.columns.find(({ name }) => name === ref.column);
  const about = [column?.type, column?.comment].filter(Boolean).join(" · ");
  return [h("h2", "", qualified(nameOf(ref))), column?.tags?.map(tagChip), about && h("span", { class: "muted clip", title: about }, about)];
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
  const listed = edges.filter((edge, i) => i < MOST_LISTED || edge === selected);
  const steps = h("ul", { "aria-label": "Steps" }, listed.map((edge) => step(edge, edge === selected)),
    edges.length > listed.length && h("li", "muted", `and ${number(edges.length - listed.length)} more`));
  const about = selected && [
    h("strong", "", KINDS[selected.kind].label), h("span", "muted", KINDS[selected.kind].meaning, !selected.certain && "; a guess"),
    h("span", "spacer"), placeLink(selected.place),
  ];
  return [
    h("div", "steps", h("header", "", title), edges.length > 0 ? steps : empty("No steps", nothing)),
    h("div", "evidence", h("header", "", about, closer(closed)), selected && sourceView(selected.place)),
  ];
}

/** @param {Card} card */
function facts(card) {
  const unlisted = card.writers.total - card.writers.items.length;
  /** @param {string} label @param {Child} value */
  const fact = (label, value) => value && h("div", "", h("dt", "", label), h("dd", "", value));
  return h("dl", "facts",
    fact("Is", NATURES[card.kind].meaning),
    fact("Comment", card.comment),
    fact("Owners", card.owners && ownerLinks(card.owners)),
    fact("Catalog", card.catalog),
    fact("Location", card.location && breakable(card.location)),
    fact("Declared at", placeLink(card.place)),
    fact("Columns", card.open && card.kind === "table" && "No DDL lists all of them."),
    fact(card.kind === "consumer" ? "Reads at" : "Written by", card.writers.total > 0 && [card.writers.items.map(placeLink), unlisted > 0 && `and ${number(unlisted)} more`]));
}

/**
 * @param {Card} card
 * @param {Set<string | undefined>} onPath Its columns that are on the path. They are listed first.
 * @param {{ text: string }} filter It outlives the panel, which a new scan makes again.
 * @param {string} closed
 * @param {(name: string) => Changes} centred
 */
export function tableDock(card, onPath, filter, closed, centred) {
  const list = h("ul", { class: "columns", "aria-label": `Columns of ${card.name}` });
  const label = `Filter ${count(card.columns.length, "column")}`;
  const input = h("input", { type: "search", value: filter.text, placeholder: label, "aria-label": label, spellcheck: "false", "data-key": "filter columns", oninput: () => show() });
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !input.value) return;
    event.preventDefault(); // so the panel stays
    input.value = "";
    show();
  });
  input.setSelectionRange(filter.text.length, filter.text.length);
  const columns = card.columns.toSorted((a, b) => Number(onPath.has(b.name)) - Number(onPath.has(a.name)));

  /** @param {Column} column */
  function item(column) {
    const name = nameOf({ table: card.name, column: column.name });
    const lit = onPath.has(column.name);
    return h("li", "", h("a", { class: classes(lit && "lit"), href: here({ column: name, table: null, edge: null }), title: describe(column), "data-key": `column ${name}` },
      h("span", "text", breakable(column.name)), tagMarks(column.tags), lit && h("span", "badge path", "on the path"),
      h("span", "muted clip", column.comment), h("span", "type", column.partition ? "partition" : column.type)));
  }

  function show() {
    filter.text = input.value;
    const words = input.value.toLowerCase().split(/\s+/);
    const found = columns.filter((column) => words.every((word) => describe(column).toLowerCase().includes(word)));
    fill(list, found.slice(0, MOST_LISTED).map(item),
      found.length > MOST_LISTED && h("li", "muted", `${number(found.length - MOST_LISTED)} more; filter to find them`),
      found.length === 0 && h("li", "muted", columns.length > 0 ? "No column matches." : "None of its columns is known."));
  }
  show();
  return h("div", "inspector",
    h("header", "", iconOf(card), h("h2", "", qualified(card.name)), card.tags?.map(tagChip),
      onPath.size > 0 && h("span", "muted on-path", `${count(onPath.size, "column")} on the path`), h("span", "spacer"),
      h("label", "filter-box", icon("search"), input), h("a", { class: "button", href: here(centred(card.name)) }, "Centre on it"), closer(closed)),
    h("div", "details", facts(card), list));
}
