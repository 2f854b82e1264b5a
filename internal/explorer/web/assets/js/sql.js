// Shows SQL with colours, line numbers and one marked span.
/** @import { Child, Excerpt, Place } from "./types.js" */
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

/** The comments of programs and scripts, by their files' endings. The SQL in their strings is coloured as SQL. */
const COMMENTS = [{ file: /\.(py|sh|bash|ksh|ya?ml)$/i, comment: /(?<!\S)#.*/ }, { file: /\.(scala|java)$/i, comment: /(?<!\S)\/\/.*/ }];

/** @param {string} file */
function tokensOf(file) {
  const own = COMMENTS.find((language) => language.file.test(file));
  return own ? new RegExp(TOKEN.source.replace("(?<comment>", `(?<comment>${own.comment.source}|`), TOKEN.flags) : TOKEN;
}

/** @param {Record<string, string | undefined>} groups */
function styleOf(groups) {
  if (groups.word) return KEYWORDS.has(groups.word.toLowerCase()) ? "keyword" : groups.call === undefined ? "" : "call";
  return Object.keys(groups).find((name) => groups[name]) ?? "";
}

/**
 * @param {{ before: string, marked?: string, after?: string, first_line?: number, file?: string }} text
 * @returns {HTMLElement[]} One element for each line.
 */
export function sqlLines({ before, marked = "", after = "", first_line = 1, file = "" }) {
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
  for (const { 0: token, index, groups = {} } of (before + marked + after).matchAll(tokensOf(file))) {
    const [start, end] = [Math.max(0, from - index), Math.max(0, to - index)];
    const style = styleOf(groups);
    add(token.slice(0, start), style, false);
    add(token.slice(start, end), style, true);
    add(token.slice(end), style, false);
  }
  // A browser copies no line that is empty, unless it holds a break.
  return lines.map((line, i) => h("div", { class: classes("sql-line", line.marked && "marked"), "data-line": first_line + i }, line.parts.length > 0 ? line.parts : h("br", "")));
}

/** Scrolls a box of SQL, and nothing around it, to its mark. @param {HTMLElement} scroller @param {HTMLElement} [lines] */
export function revealMark(scroller, lines = scroller) {
  const mark = lines.querySelector("mark");
  if (!mark) return;
  const [at, box] = [mark.getBoundingClientRect(), lines.getBoundingClientRect()];
  scroller.scrollBy(at.right > box.right ? at.left - box.left - 80 : 0, at.top - box.top - Math.max(24, (box.height - at.height) / 2));
}

/**
 * A box that loads the SQL at a place.
 * @param {Place} place
 * @param {string | null} [anchor] From an earlier excerpt of the place.
 * @param {(excerpt: Excerpt) => void} [loaded]
 */
export function sourceView({ file, line, start, end, version }, anchor, loaded) {
  const element = h("div", { class: "sql wrapped", tabindex: 0, role: "region", "aria-label": `SQL of ${file}` });
  if (!backend.source) return fill(element, empty("A report holds no SQL", "Open the file at this line, or run ", h("code", "", "bloodline serve"), "."));
  /** @param {Excerpt} excerpt */
  function show(excerpt) {
    fill(element,
      excerpt.lost && notice("warning", `The file has changed since this link was made, and what it marked at line ${line} cannot be found in it.`),
      sqlLines({ ...excerpt, after: excerpt.after.trimEnd() }),
      !excerpt.whole && h("p", "muted", "The rest of the file is left out."));
    revealMark(element);
    loaded?.(excerpt);
  }
  backend.source(withParams({ file, line, start, end, version, anchor })).then(show, (error) => fill(element, notice("warning", messageOf(error))));
  return element;
}
