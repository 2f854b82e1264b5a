// Shows SQL with colours, line numbers and one marked span.
/** @import { Child, Place } from "./types.js" */
import { backend } from "./backend.js";
import { classes, fill, h } from "./dom.js";
import { messageOf } from "./format.js";
import { withParams } from "./route.js";
import { empty, notice } from "./widgets.js";

const KEYWORDS = new Set(`all alter and as asc between by case cast comment create cross delete desc distinct distribute drop else end except exists
  external false from full group having if in inner insert intersect into is join lateral left like limit matched merge not null on or order outer over
  overwrite partition partitioned replace right select set stored table temporary then true union update use using values view when where with`.split(/\s+/));

// A quote ends with its line, so that a stray one in a script cannot colour the rest of the file.
const TOKEN = /(?<comment>--.*|\/\*[^]*?\*\/)|(?<string>'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*")|(?<variable>\$\{[^}\n]*\})|`[^`\n]*`|(?<number>\d[\d.]*)|(?<word>[\p{L}_][\p{L}\d_]*)(?<call>(?=\())?|[^\S\n]+|[^]/gu;

/** @param {Record<string, string | undefined>} groups */
function styleOf(groups) {
  if (groups.word) return KEYWORDS.has(groups.word.toLowerCase()) ? "keyword" : groups.call === undefined ? "" : "call";
  return Object.keys(groups).find((name) => groups[name]) ?? "";
}

/**
 * @param {{ before: string, marked?: string, after?: string, first_line?: number }} text
 * @returns {HTMLElement[]} One element for each line.
 */
export function sqlLines({ before, marked = "", after = "", first_line = 1 }) {
  /** @type {{ parts: Child[], marked: boolean }[]} */
  const lines = [{ parts: [], marked: false }];
  /** @type {HTMLElement | null} */
  let mark = null;
  const [from, to] = [before.length, before.length + marked.length];
  /** @param {string} text @param {string} style @param {boolean} inMark */
  const add = (text, style, inMark) => text.split("\n").forEach((piece, i) => {
    if (i > 0) {
      lines.push({ parts: [], marked: false });
      mark = null;
    }
    if (!piece) return;
    const line = lines[lines.length - 1];
    const node = style ? h("span", style, piece) : piece;
    if (!inMark) return void line.parts.push(node);
    if (!mark) line.parts.push((mark = h("mark", "")));
    mark.append(node);
    line.marked = true;
  });
  for (const { 0: token, index, groups = {} } of (before + marked + after).matchAll(TOKEN)) {
    const [start, end] = [Math.max(0, from - index), Math.max(0, to - index)];
    const style = styleOf(groups);
    add(token.slice(0, start), style, false);
    add(token.slice(start, end), style, true);
    add(token.slice(end), style, false);
  }
  return lines.map((line, i) => h("div", { class: classes("sql-line", line.marked && "marked"), "data-line": first_line + i }, line.parts));
}

/** Scrolls a box of SQL, and nothing around it, to its mark. @param {HTMLElement} scroller @param {HTMLElement} [lines] */
export function revealMark(scroller, lines = scroller) {
  const mark = lines.querySelector("mark");
  if (!mark) return;
  const [at, box] = [mark.getBoundingClientRect(), lines.getBoundingClientRect()];
  scroller.scrollBy(at.right > box.right ? at.left - box.left - 80 : 0, at.top - box.top - Math.max(24, (box.height - at.height) / 2));
}

/** A box that loads the SQL at a place. @param {Place} place */
export function sourceView(place) {
  const element = h("div", { class: "sql wrapped", tabindex: 0, role: "region", "aria-label": `SQL of ${place.file}` });
  if (!backend.source) return fill(element, empty("A report holds no SQL", "Open the file at this line, or run ", h("code", "", "bloodline serve"), "."));
  backend.source(withParams({ file: place.file, line: place.line, start: place.start, end: place.end })).then(
    (excerpt) => revealMark(fill(element, sqlLines({ ...excerpt, after: excerpt.after.trimEnd() }), !excerpt.whole && h("p", "muted", "The rest of the file is left out."))),
    (error) => fill(element, notice("warning", messageOf(error))));
  return element;
}
