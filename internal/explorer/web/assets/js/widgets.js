// The small parts that the pages share.
/** @import { Changes, Child, Diagnostic, Gaps, Page, Place, Severity } from "./types.js" */
import { isReport } from "./backend.js";
import { fill, h, icon } from "./dom.js";
import { count, hueOf, number, pieces, placeName, splitName } from "./format.js";
import { current, graphOf, here, href, replace } from "./route.js";

export const PAGE_SIZE = 50;
/** How many names a list shows before it is opened. */
const MOST_NAMES = 8;

/** A name that wraps at its separators. @param {string} name */
export const breakable = (name) => pieces(name).map((piece, i) => [i > 0 && h("wbr", ""), piece]);

/** A name with its database set back. @param {string} name */
export function qualified(name) {
  const [database, rest] = splitName(name);
  return [h("span", "database", database), h("wbr", ""), breakable(rest)];
}

/** @param {string} name */
export const nameLink = (name) => h("a", { class: "name", href: graphOf(name) }, qualified(name));

/** @param {string} tag */
export const tagChip = (tag) => h("a", { class: "chip tag", href: href("tags", { tag }), "--hue": hueOf(tag) }, icon("tag"), tag);

/** @param {string[]} [owners] */
export const ownerLinks = (owners = []) => owners.map((owner, i) => [i > 0 && ", ", h("a", { class: "owner", href: href("tables", { owner }) }, owner)]);

/** A line below a name. @param {string[]} [owners] */
export const ownedBy = (owners = []) => owners.length > 0 && h("div", "owned", "owned by ", ownerLinks(owners));

/** The first few of some names, with a button for the rest. @param {string[]} names @param {(name: string) => Child} show */
export function someOf(names, show) {
  /** @param {string[]} listed */
  const joined = (listed) => listed.map((name, i) => [i > 0 && ", ", show(name)]);
  const element = h("span", { class: "some", tabindex: -1 });
  const showAll = () => fill(element, joined(names)).focus({ preventScroll: true });
  const unlisted = names.length - MOST_NAMES;
  return fill(element, joined(names.slice(0, MOST_NAMES)), unlisted > 0 && [" ", h("button", { class: "link", onclick: showAll }, `and ${number(unlisted)} more`)]);
}

/** @param {string} table @param {string[]} columns */
export const columnLinks = (table, columns) => someOf(columns, (column) => h("a", { href: graphOf(`${table}.${column}`) }, column));

/** @param {Place} place */
export const placeText = (place) => h("span", "place", breakable(placeName(place)));

/** file:line, which opens the SQL where that can be had. @param {Place | null | undefined} place */
export function placeLink(place) {
  if (!place) return null;
  if (isReport || !place.scanned) return placeText(place);
  const { file, line, start, end, version } = place;
  return h("a", { class: "place", href: here({ file, line, start, end, version }) }, breakable(placeName(place)));
}

/** @param {() => string} text @param {() => Element | null} shown It is selected, for the user to copy, on a page that may not write the clipboard. */
export function copyButton(text, shown) {
  const label = h("span", { role: "status" }, "Copy");
  async function copy() {
    try {
      await navigator.clipboard.writeText(text());
      label.textContent = "Copied";
    } catch {
      getSelection()?.selectAllChildren(shown() ?? label);
      label.textContent = "Selected: copy it by key";
    }
    setTimeout(() => (label.textContent = "Copy"), 2500);
  }
  return h("button", { class: "button copy", onclick: copy }, icon("copy"), label);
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

/** More than a few are folded away, so that they do not push the page out of view. @param {Diagnostic[]} list */
export function diagnosticNotices(list) {
  if (list.length <= 3) return list.map(diagnosticNotice);
  return notice(list[0].severity, h("details", "", h("summary", "", `${list[0].message}, and other remarks on the settings`),
    h("ul", "", list.map((d) => h("li", "", h("span", "place", `${d.file}:${d.line} `), d.message)))));
}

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

/** A switcher for the kinds in a list, each with its count, after one for all. @param {string} label @param {string} param @param {{ value: string, text: string, tally: number }[]} kinds */
export function talliedSwitcher(label, param, kinds, total = kinds.reduce((sum, kind) => sum + kind.tally, 0)) {
  const choices = [{ value: "", text: "All", tally: total }, ...kinds];
  return switcher(label, param, choices.map(({ value, text, tally }) => [value, [text, h("span", "tally", number(tally))]]), { offset: null });
}

/** Shows that a parameter narrows a list, and takes it away. @param {string} label @param {string} param */
export function activeFilter(label, param) {
  const value = current().params.get(param);
  return value && h("a", { class: "chip active-filter", href: here({ [param]: null, offset: null }), title: "Remove this filter" }, h("span", "muted", label), value, icon("close"));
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
    offset > 0 && step("Previous", Math.max(0, Math.min(offset, page.total) - PAGE_SIZE)), end < page.total && step("Next", end));
}

/** @param {string} title @param {Child[]} text */
export const heading = (title, ...text) => h("header", "heading", h("h1", "", title), h("p", "muted", text));

/** @param {string} label @param {string} value @param {Child} [note] @param {string} [tone] */
export const tile = (label, value, note, tone = "") => h("div", `tile ${tone}`, h("span", "label", label), h("strong", "", value), h("span", "muted", note));

/** @param {string} title @param {Child[]} text */
export const empty = (title, ...text) => h("div", "empty", h("strong", "", title), h("div", "muted", text));

export const working = () => h("p", { class: "working", role: "status" }, "Working through the graph…");

/**
 * A table whose rows become labelled blocks on a narrow screen.
 * @param {string} className
 * @param {(string | false)[]} headers One that is false has no column.
 * @param {Child} rows
 */
export function table(className, headers, rows) {
  const labels = headers.filter((text) => text !== false);
  const body = h("tbody", "", rows);
  for (const row of body.rows) [...row.cells].forEach((cell, i) => (cell.dataset.label = labels[i]));
  return h("table", className, h("thead", "", h("tr", "", labels.map((text) => h("th", { scope: "col" }, text)))), body);
}
