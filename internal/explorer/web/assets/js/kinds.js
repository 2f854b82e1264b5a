// How each kind of edge looks. Beside its colour it has a line of its own and a sign.
/** @import { Kind, Point } from "./types.js" */
import { classes, h, svg } from "./dom.js";

/** @type {Record<Kind, { sign: string, label: string, meaning: string }>} */
export const KINDS = {
  identity: { sign: "", label: "identity", meaning: "copied or renamed" },
  transformation: { sign: "ƒ", label: "transformation", meaning: "computed row by row" },
  aggregation: { sign: "Σ", label: "aggregation", meaning: "computed across rows" },
  conditional: { sign: "if", label: "conditional", meaning: "only tested" },
  window: { sign: "W", label: "window", meaning: "a key of its window" },
  filter: { sign: "F", label: "filter", meaning: "decides which rows there are" },
  join: { sign: "J", label: "join", meaning: "decides which rows meet" },
  group_by: { sign: "G", label: "group by", meaning: "decides how rows are grouped" },
  sort: { sign: "S", label: "sort", meaning: "decides the order of the rows" },
};

/** @param {Kind} kind */
export const isOrigin = (kind) => kind === "identity" || kind === "transformation" || kind === "aggregation";

/** @param {Kind} kind @param {boolean} certain @param {Point} at */
export function sign(kind, certain, at) {
  const text = KINDS[kind].sign + (certain ? "" : "?");
  const width = Math.max(16, 5 + 5 * text.length);
  return text && svg("g", { class: "sign", transform: `translate(${at.x} ${at.y})` },
    svg("rect", { x: -width / 2, y: -8, width, height: 16, rx: 8 }), svg("text", {}, text));
}

/** A short piece of an edge. @param {Kind} kind @param {boolean} [certain] */
export function sample(kind, certain = true) {
  return svg("svg", { class: classes("sample edge", kind, !certain && "guess"), viewBox: "0 0 40 18", role: "img", "aria-label": KINDS[kind].label },
    svg("path", { class: "line", d: "M1 9H35" }), svg("path", { class: "tip", d: "M40 9l-6-3.5v7z" }), sign(kind, certain, { x: 18, y: 9 }));
}

/** @param {(kind: Kind) => boolean} listed @param {boolean} guesses */
export function legend(listed, guesses) {
  const kinds = /** @type {Kind[]} */ (Object.keys(KINDS)).filter(listed);
  return [
    kinds.map((kind) => h("li", { title: KINDS[kind].meaning }, sample(kind), KINDS[kind].label)),
    guesses && h("li", { title: "the SQL does not settle it" }, sample("identity", false), "a guess"),
  ];
}
