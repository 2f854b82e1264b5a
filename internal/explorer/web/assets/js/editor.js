// A text area over a coloured copy of its text.
/** @import { Place } from "./types.js" */
import { fill, h } from "./dom.js";
import { revealMark, sqlLines } from "./sql.js";

/** Colouring more than this on each key would make typing slow. */
const MOST_COLOURED = 30_000;

/** @param {() => void} changed @param {() => void} left */
export function sqlEditor(changed, left) {
  const copy = h("div", { class: "sql", "aria-hidden": "true" });
  const follow = () => copy.scrollTo(area.scrollLeft, area.scrollTop);
  const area = h("textarea", {
    id: "sql", "aria-label": "SQL", placeholder: "Paste SQL here", spellcheck: "false", autocapitalize: "off", wrap: "off", onscroll: () => follow(),
    onblur: left,
    oninput() {
      paint();
      changed();
    },
  });
  const element = h("div", "editor", copy, area);

  /** @param {Place} [place] What to mark. Its offsets count bytes. */
  function paint(place) {
    const plain = element.classList.toggle("plain", area.value.length > MOST_COLOURED);
    const encoded = new TextEncoder().encode(area.value.replace(/^\uFEFF/, ""));
    const { start = 0, end = 0 } = place ?? {};
    const [before, marked, after] = [[0, start], [start, end], [end]].map(([from, to]) => new TextDecoder().decode(encoded.subarray(from, to)));
    fill(copy, !plain && sqlLines({ before, marked, after }));
    follow();
    if (place && plain) {
      area.setSelectionRange(before.length, before.length + marked.length);
      area.focus();
    } else if (place) revealMark(area, copy);
  }

  /** @param {string} sql */
  function set(sql) {
    if (area.value === sql) return;
    area.value = sql;
    paint();
  }
  return { element, set, mark: paint, text: () => area.value };
}
