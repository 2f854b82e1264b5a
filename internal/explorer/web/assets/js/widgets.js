// The small parts that the pages share.
/** @import { Changes, Child, Diagnostic, Gaps, Page, Place, Severity } from "./types.js" */
import { isReport } from "./backend.js";
import { h, icon } from "./dom.js";
import { count, hueOf, number, placeName, splitName } from "./format.js";
import { current, graphOf, here, href, replace } from "./route.js";

export const PAGE_SIZE = 50;

/** A name with its database set back. @param {string} name */
export function qualified(name) {
  const [database, rest] = splitName(name);
  return [h("span", "database", database), rest];
}

/** @param {string} name */
export const nameLink = (name) => h("a", { class: "name", href: graphOf(name) }, qualified(name));

/** @param {string} tag */
export const tagChip = (tag) => h("a", { class: "chip tag", href: href("tags", { tag }), "--hue": hueOf(tag) }, icon("tag"), tag);

/** file:line, which opens the SQL where that can be had. @param {Place | null | undefined} place */
export function placeLink(place) {
  if (!place) return null;
  if (isReport || !place.scanned) return h("span", "place", placeName(place));
  return h("a", { class: "place", href: here({ file: place.file, line: place.line, start: place.start, end: place.end }) }, placeName(place));
}

/** @param {Severity | "good"} severity @param {Child[]} content */
export function notice(severity, ...content) {
  const symbol = severity === "good" ? "check" : severity === "note" ? "info" : "alert";
  return h("div", { class: `notice ${severity}`, role: severity === "error" ? "alert" : null }, icon(symbol), h("div", "", content));
}

/** @param {Gaps} gaps @param {(places: string) => string} says */
export function gapsNotice(gaps, says) {
  const unlisted = gaps.total - gaps.first.length;
  return gaps.total > 0 && notice("warning", h("details", "", h("summary", "", says(count(gaps.total, "place"))),
    h("ul", "", gaps.first.map((gap) => h("li", "", placeLink(gap.place), " ", gap.message)), unlisted > 0 && h("li", "", `and ${number(unlisted)} more`))));
}

/** @param {Diagnostic} d */
export const diagnosticNotice = (d) => notice(d.severity, d.file !== "-" && h("span", "place", `${d.file}:${d.line} `), d.message, d.help && h("span", "muted", ` – ${d.help}`));

/**
 * Links that each set one parameter. The first choice is the default.
 * @param {string} label
 * @param {string} param
 * @param {[value: string, text: Child, hint?: string][]} choices
 * @param {Changes} [also]
 */
export function switcher(label, param, choices, also = {}) {
  const chosen = current().params.get(param) ?? "";
  return h("div", { class: "switcher", role: "group", "aria-label": label }, choices.map(([value, text, hint]) =>
    h("a", { href: here({ ...also, [param]: value }), title: hint, "aria-current": value === chosen && "true", "data-key": `${param}=${value}` }, text)));
}

export const modeSwitcher = () =>
  switcher("Mode", "mode", [["", "Origin", "Where values come from"], ["affect", "Affect", "Also conditions, filters, joins, groups and sorts"]], { edge: null });

/** A box that sets the parameter q as one types. @param {string} label */
export function filterBox(label) {
  const input = h("input", { type: "search", placeholder: label, "aria-label": label, spellcheck: "false", oninput: () => replace({ q: input.value, offset: null }) });
  const sync = () => {
    if (document.activeElement !== input) input.value = current().params.get("q") ?? "";
  };
  return { element: h("label", "filter-box", icon("search"), input), sync };
}

/** @template T @param {Page<T>} page @param {string} noun */
export function pager(page, noun) {
  const offset = Number(current().params.get("offset"));
  const end = offset + page.items.length;
  /** @param {string} text @param {number} to */
  const step = (text, to) => h("a", { class: "button", href: here({ offset: to }), "data-key": text }, text);
  return h("div", "pager",
    h("span", "muted", page.total > page.items.length && page.items.length > 0 && `${number(offset + 1)}–${number(end)} of `, count(page.total, noun),
      page.omitted ? `. This report leaves out ${number(page.omitted)} more, which the explorer and the command line have.` : ""),
    offset > 0 && step("Previous", Math.max(0, offset - PAGE_SIZE)), end < page.total && step("Next", end));
}

/** @param {string} title @param {Child[]} text */
export const heading = (title, ...text) => h("header", "heading", h("h1", "", title), h("p", "muted", text));

/** @param {string} label @param {string} value @param {Child} [note] @param {string} [tone] */
export const tile = (label, value, note, tone = "") => h("div", `tile ${tone}`, h("span", "label", label), h("strong", "", value), h("span", "muted", note));

/** @param {string} title @param {Child[]} text */
export const empty = (title, ...text) => h("div", "empty", h("strong", "", title), h("div", "muted", text));

export const working = () => h("p", { class: "working", role: "status" }, "Working through the graph…");

/** @param {string} className @param {string[]} headers @param {Child} rows */
export const table = (className, headers, rows) =>
  h("table", className, h("thead", "", h("tr", "", headers.map((text) => h("th", { scope: "col" }, text)))), h("tbody", "", rows));
