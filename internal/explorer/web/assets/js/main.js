// The frame around the pages: navigation, the theme, and keeping up with the URL and with new scans.
/** @import { Status, View } from "./types.js" */
import { backend, isReport } from "./backend.js";
import { fill, h, icon, svg } from "./dom.js";
import { dealHues, messageOf } from "./format.js";
import { coveragePage } from "./page-coverage.js";
import { graphPage } from "./page-graph.js";
import { overviewPage } from "./page-overview.js";
import { playgroundPage } from "./page-playground.js";
import { tagsPage } from "./page-tags.js";
import { ttlPage } from "./page-ttl.js";
import { current, href, NO_FILE, replace, withParams } from "./route.js";
import { searchBox } from "./search.js";
import { sourceView } from "./sql.js";
import { empty, notice } from "./widgets.js";

/** @type {Map<string, [title: string, make: () => View]>} */
const PAGES = new Map([
  ["", ["Overview", overviewPage]],
  ["graph", ["Graph", graphPage]],
  ["tags", ["Tags", tagsPage]],
  ["ttl", ["TTL", ttlPage]],
  ["coverage", ["Coverage", coveragePage]],
]);
if (!isReport) PAGES.set("playground", ["Playground", playgroundPage]);

const POLL_MS = 2000;

const nav = h("nav", { "aria-label": "Pages" }, [...PAGES].map(([page, [title]]) => h("a", { href: href(page), "data-page": page }, title)));
const project = h("span", "project");
const banner = h("div", { class: "banner", role: "status" });
const main = h("main", { tabindex: -1 });
/** @type {HTMLDialogElement} */
const dialog = h("dialog", {
  class: "source", "aria-label": "SQL",
  onclose: () => !dialog.open && current().params.has("file") && replace(NO_FILE),
  onclick: (event) => event.target === dialog && dialog.close(),
});

/** @type {Status | undefined} */
let status;
/** @type {{ page: string, view: View } | undefined} */
let open;
/** What the page was last made from, so that opening a file over it does not make it again. */
let rendered = "";
let rendering = new AbortController();

/** @param {URLSearchParams} params */
function showFile(params) {
  const file = params.get("file");
  if (!file || isReport) return dialog.close();
  const [line, start, end] = ["line", "start", "end"].map((name) => Number(params.get(name)));
  fill(dialog, h("header", "", h("span", "place", `${file}:${line || 1}`),
    h("button", { class: "tool", "aria-label": "Close", onclick: () => dialog.close() }, icon("close"))), sourceView({ file, line, start, end, scanned: true }));
  if (!dialog.open) dialog.showModal();
}

async function render() {
  const { page, params } = current();
  const own = withParams(NO_FILE, params);
  const state = `${status?.version} ${status?.stale} ${page}?${own}`;
  showFile(params);
  if (!status || state === rendered) return;
  rendered = state;
  rendering.abort();
  const { signal } = (rendering = new AbortController());
  const [title, make] = PAGES.get(page) ?? ["Not found"];
  document.title = [params.get("column") ?? params.get("name") ?? params.get("tag") ?? title, status.project, "Bloodline"].join(" · ");
  for (const link of nav.querySelectorAll("a")) link.ariaCurrent = link.dataset.page === page ? "page" : null;
  main.ariaBusy = "true";
  try {
    if (!make) throw new Error(`There is no page "${page}".`);
    if (open?.page !== page) fill(main, (open = { page, view: make() }).view.element).scrollTo(0, 0);
    await open.view.update(own, status, signal);
  } catch (error) {
    if (signal.aborted) return;
    open = undefined;
    fill(main, h("div", "page", empty("This cannot be shown", h("p", { role: "alert" }, messageOf(error)), h("a", { class: "button", href: href("") }, "Go to the overview"))));
  }
  if (!signal.aborted) main.ariaBusy = "false";
}

/** @param {"warning" | "error"} severity @param {string} text */
function announce(severity, text) {
  if (banner.textContent !== text) fill(banner, text && notice(severity, text));
}

async function poll() {
  try {
    const latest = await backend.status();
    if (latest.version !== status?.version) {
      dealHues((await backend.databases(withParams({ limit: 100 }))).items.map(({ name }) => `${name}.`));
      dealHues(latest.tags);
    }
    status = latest;
    project.textContent = status.project;
    announce("warning", status.stale && (isReport ? `The graph was out of date when this report was made: ${status.stale}.` : `The graph is out of date: ${status.stale}. Run 'bloodline scan'.`));
    if (!dialog.open) render();
  } catch (error) {
    announce("error", messageOf(error));
    rendered = ""; // the page may have failed too
  }
  if (!isReport) setTimeout(poll, POLL_MS);
}

function themeButton() {
  const root = document.documentElement;
  /** Storage may be shut off, as it is for a sandboxed report. @param {() => void} use */
  const withStorage = (use) => { try { use(); } catch { /* the choice then lasts until the page is closed */ } };
  withStorage(() => (root.style.colorScheme = localStorage.getItem("theme") ?? ""));
  const toggle = () => {
    const dark = root.style.colorScheme ? root.style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.style.colorScheme = dark ? "light" : "dark";
    withStorage(() => localStorage.setItem("theme", root.style.colorScheme));
  };
  return h("button", { id: "theme", class: "tool", title: "Light or dark", "aria-label": "Switch between light and dark", onclick: toggle }, icon("theme"));
}

const logo = svg("svg", { class: "logo", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("rect", { width: 24, height: 24, rx: 6 }),
  svg("path", { d: "M6 7c7 0 4 5 12 5M6 17c7 0 4-5 12-5" }), [[6, 7], [6, 17], [18, 12]].map(([cx, cy]) => svg("circle", { cx, cy, r: 2.2 })));

fill(document.body,
  h("button", { class: "button skip", onclick: () => main.focus() }, "Skip to the content"),
  h("header", "top", h("a", { class: "brand", href: href("") }, logo, "Bloodline"), project, nav, searchBox(), themeButton()),
  banner, main, dialog).classList.add("app");
addEventListener("hashchange", render);
poll();
