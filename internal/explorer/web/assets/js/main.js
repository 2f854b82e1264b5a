// The frame around the pages: navigation, the theme, and keeping up with the URL and with new scans.
/** @import { Status, View } from "./types.js" */
import { backend, isReport } from "./backend.js";
import { fileDialog } from "./dialog.js";
import { fill, h, icon, svg } from "./dom.js";
import { dealHues, messageOf } from "./format.js";
import { arrive } from "./history.js";
import { coveragePage } from "./page-coverage.js";
import { graphPage } from "./page-graph.js";
import { overviewPage } from "./page-overview.js";
import { playgroundPage } from "./page-playground.js";
import { tablesPage } from "./page-tables.js";
import { tagsPage } from "./page-tags.js";
import { ttlPage } from "./page-ttl.js";
import { unusedPage } from "./page-unused.js";
import { current, href, NO_FILE, parse, withParams } from "./route.js";
import { searchBox } from "./search.js";
import { empty, notice } from "./widgets.js";

/** The tab of a page that `resumes` leads back to it as it was left. @type {Map<string, { title: string, make: () => View, resumes?: boolean }>} */
const PAGES = new Map([
  ["", { title: "Overview", make: overviewPage }],
  ["graph", { title: "Graph", make: graphPage, resumes: true }],
  ["tables", { title: "Tables", make: tablesPage }],
  ["tags", { title: "Tags", make: tagsPage }],
  ["ttl", { title: "TTL", make: ttlPage }],
  ["unused", { title: "Unused", make: unusedPage }],
  ["coverage", { title: "Coverage", make: coveragePage }],
]);
if (!isReport) PAGES.set("playground", { title: "Playground", make: playgroundPage, resumes: true });

const POLL_MS = 2000;

const tabs = new Map([...PAGES].map(([page, { title }]) => [page, h("a", { href: href(page), "data-page": page }, title)]));
const project = h("span", "project");
const banner = h("div", { class: "banner", role: "status" });
const main = h("main", { tabindex: -1 });
const dialog = fileDialog();

/** @type {Status | undefined} */
let status;
/** @type {{ page: string, view: View } | undefined} */
let open;
/** What the page was last made from, so that opening a file over it does not make it again. */
let rendered = "";
let rendering = new AbortController();
let nextPoll = 0;

/** @param {() => void} [scroll] Called once the page has its content. */
async function render(scroll) {
  if (!status) return;
  const { page, params } = current();
  const own = withParams(NO_FILE, params);
  const state = `${status.version} ${status.stale} ${page}?${own}`;
  dialog.show(status.version);
  if (state === rendered) return;
  rendered = state;
  rendering.abort();
  rendering = new AbortController();
  const { signal } = rendering;
  const { title = "Not found", make } = PAGES.get(page) ?? {};
  document.title = [params.get("column") ?? params.get("name") ?? params.get("tag") ?? title, status.project, "Bloodline"].join(" · ");
  for (const [name, tab] of tabs) tab.ariaCurrent = name === page ? "page" : null;
  tabs.get(page)?.setAttribute("href", page === "playground" ? href(page, {}, own) : href(page)); // the open tab starts afresh, unless that loses SQL
  main.ariaBusy = "true";
  try {
    if (!make) throw new Error(`There is no page "${page}".`);
    if (open?.page !== page) {
      open = { page, view: make() };
      fill(main, open.view.element).scrollTo(0, 0);
    }
    await open.view.update(own, status, signal);
    if (!signal.aborted) scroll?.();
  } catch (error) {
    if (signal.aborted) return;
    open = undefined;
    fill(main, h("div", "page", empty("This cannot be shown", h("p", { role: "alert" }, messageOf(error)), h("a", { class: "button", href: href("") }, "Go to the overview"))));
  }
  if (!signal.aborted) main.ariaBusy = "false";
}

/** @param {HashChangeEvent} event */
function navigated(event) {
  const [from, to] = [parse(new URL(event.oldURL).hash), current()];
  const samePage = from.page === to.page;
  if (!samePage && open && PAGES.get(from.page)?.resumes) tabs.get(from.page)?.setAttribute("href", href(from.page, NO_FILE, from.params));
  const sameView = samePage && String(from.params) === String(withParams(NO_FILE, to.params));
  const scrollTop = arrive(main.scrollTop, sameView && to.params.has("file"));
  const paged = samePage && from.params.get("offset") !== to.params.get("offset");
  render(() => {
    if (scrollTop !== undefined) main.scrollTo(0, scrollTop);
    else if (paged) main.querySelector(".panel:has(.pager)")?.scrollIntoView();
  });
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
    render();
  } catch (error) {
    announce("error", messageOf(error));
    rendered = ""; // the page may have failed too
  }
  clearTimeout(nextPoll);
  if (!isReport) nextPoll = setTimeout(poll, POLL_MS);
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
  h("header", "top", h("a", { class: "brand", href: href("") }, logo, "Bloodline"), project, h("nav", { "aria-label": "Pages" }, [...tabs.values()]), searchBox(), themeButton()),
  banner, main, dialog.element).classList.add("app");
addEventListener("hashchange", navigated);
addEventListener("focus", poll); // one comes back from a scan in the terminal
arrive(0, false);
poll();
