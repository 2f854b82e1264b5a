/** @import { Child, Database, Retention, Status, Tags, View } from "./types.js" */
import { backend, isReport } from "./backend.js";
import { fill, h, icon } from "./dom.js";
import { bytes, count, hueOf, messageOf, number, percent, splitName } from "./format.js";
import { graphOf, href, withParams } from "./route.js";
import { empty, heading, nameLink, notice, PAGE_SIZE, pager, tagChip, tile, working } from "./widgets.js";

const LISTED = 6;

/** @param {Database} database */
function databaseRow({ name, tables }) {
  return h("li", { "--hue": hueOf(name && `${name}.`) },
    h("div", "", h("strong", "", name || "(none)"), h("span", "muted", count(tables.total, "table"))),
    h("div", "chips", tables.items.map((table) => h("a", { class: "chip", href: graphOf(table) }, splitName(table)[1])),
      tables.total > tables.items.length && h("span", "muted", `and ${number(tables.total - tables.items.length)} more; search finds them`)));
}

/** @param {Tags} answer */
function tagsSummary({ tags, gaps }) {
  if (tags.length === 0) return h("p", "muted", "No tag is declared yet.");
  const widest = tags.toSorted((a, b) => b.tables - a.tables).slice(0, LISTED);
  return [
    gaps.total > 0 && notice("warning", `${count(gaps.total, "statement")} may carry a tag further.`),
    h("ul", "ranking", widest.map((tag) => h("li", { "--hue": hueOf(tag.name) },
      tagChip(tag.name), h("span", "meter", h("span", { "--share": tag.tables / (widest[0].tables || 1) })), h("span", "muted", count(tag.tables, "table"))))),
  ];
}

/** @param {Retention} advice */
function ttlSummary(advice) {
  const saving = advice.items.filter((table) => table.saved_days || table.saved_bytes);
  return [
    advice.gaps.total > 0 && notice("warning", `Incomplete: ${count(advice.gaps.total, "statement")} may read any table.`),
    advice.counts.too_short > 0 && notice("error", h("a", { href: href("ttl", { status: "too_short" }) }, count(advice.counts.too_short, "table")), " read beyond what is kept."),
    saving.length === 0 && h("p", "muted", `${count(advice.total, "table")} partitioned by time; ${number(advice.counts.bounded)} with a bounded window.`),
    h("ul", "savings", saving.map((table) => h("li", "", nameLink(table.name),
      h("span", "muted", advice.sized ? `saves ${bytes(table.saved_bytes)}` : `${number(table.retention_days ?? 0)} → ${count(table.ttl_days ?? 0, "day")}`)))),
  ];
}

/** A panel that fills in when its answer comes. @param {string} title @param {string} page @param {Promise<Child>} content */
function panel(title, page, content) {
  const body = h("div", "body", working());
  content.then((children) => fill(body, children), (error) => fill(body, notice("error", messageOf(error))));
  return h("section", "panel", h("header", "", h("h2", "", title), h("a", { class: "more", href: href(page), "aria-label": `See all: ${title}` }, "See all", icon("arrow"))), body);
}

/** @param {Status} status */
function tiles(status) {
  return h("div", "tiles",
    tile("Tables", number(status.tables), `from ${count(status.files, "file")}`),
    tile("Columns", number(status.columns), "declared or used"),
    tile("Edges", number(status.edges), "between columns"),
    tile("Understood", percent(status.statements - status.failed, status.statements),
      h("a", { href: href("coverage") }, `${number(status.statements - status.failed)} of ${count(status.statements, "statement")}`), status.failed ? "warning" : "good"));
}

/** @returns {View} */
export function overviewPage() {
  const element = h("div", "page");
  return {
    element,
    async update(params, status, signal) {
      const databases = await backend.databases(withParams({ limit: PAGE_SIZE }, params), signal);
      const scanned = new Date(status.scanned).toLocaleString("en-GB", { dateStyle: "long", timeStyle: isReport ? "long" : "short" });
      fill(element,
        h("div", "lead", heading(status.project, isReport ? "Lineage report on the scan of " : "As scanned on ", scanned),
          status.example.includes(".") && !isReport && h("a", { class: "button", href: graphOf(status.example) }, "Trace ", h("code", "", status.example)),
          h("a", { class: "button primary", href: href("graph") }, "Open the graph", icon("arrow"))),
        tiles(status),
        h("div", "overview",
          h("section", "panel", h("header", "", h("h2", "", "Databases")),
            databases.total > 0 ? h("ul", "databases", databases.items.map(databaseRow)) : empty("No tables", "The scan found no SQL that defines or uses one."),
            (databases.total > databases.items.length || Boolean(databases.omitted)) && pager(databases, "database")),
          h("div", "stack",
            panel("Tags", "tags", backend.tags(params, signal).then(tagsSummary)),
            panel("Retention", "ttl", backend.ttl(withParams({ limit: 5 }), signal).then(ttlSummary)))));
    },
  };
}
