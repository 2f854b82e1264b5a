// The dialog that shows a place in a file over any page.
/** @import { Excerpt } from "./types.js" */
import { isReport } from "./backend.js";
import { fill, h, icon } from "./dom.js";
import { currentEntry } from "./history.js";
import { current, href, NO_FILE, replace, withParams } from "./route.js";
import { sourceView } from "./sql.js";
import { placeText } from "./widgets.js";

export function fileDialog() {
  /** The scan and the URL that it was last filled for. */
  let filled = "";
  /** @type {HTMLDialogElement} */
  const element = h("dialog", {
    class: "source",
    "aria-label": "SQL",
    onclick: (event) => event.target === element && element.close(),
    onclose() {
      if (element.open || !current().params.has("file")) return;
      if (currentEntry()?.overPage) history.back();
      else replace(NO_FILE);
    },
  });
  const title = h("span", "");
  const header = h("header", "", title, h("button", { class: "tool", "aria-label": "Close", onclick: () => element.close() }, icon("close")));
  const body = h("div", "body");
  fill(element, header, body);

  /** @param {string} scan The version of the graph. */
  function show(scan) {
    const { page, params } = current();
    const file = params.get("file");
    if (!file || isReport) {
      filled = "";
      return element.close();
    }
    const wanted = `${scan} ${withParams({ anchor: null }, params)}`;
    if (wanted === filled) return;
    filled = wanted;
    const [line, start, end] = ["line", "start", "end"].map((name) => Number(params.get(name)));
    const place = { file, line: line || 1, start, end, scanned: true, version: params.get("version") ?? undefined };

    /** With the anchor in it, the URL finds the same text after the file is edited. @param {Excerpt} excerpt */
    function loaded(excerpt) {
      if (wanted !== filled) return;
      fill(title, placeText({ ...place, line: excerpt.line }));
      history.replaceState(currentEntry(), "", href(page, { anchor: excerpt.anchor }, params));
    }
    fill(title, placeText(place));
    fill(body, sourceView(place, params.get("anchor"), loaded));
    if (!element.open) element.showModal();
  }
  return { element, show };
}
