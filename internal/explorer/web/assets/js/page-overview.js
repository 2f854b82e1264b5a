/** @import { Cause, Child, Database, Owner, Page, Retention, Status, Tags, View } from "./types.js" */
import { backend, isReport } from "./backend.js";
import { fill, h, icon } from "./dom.js";
import { bytes, count, hueOf, messageOf, number } from "./format.js";
import { NATURES } from "./nature.js";
import { certaintyTile } from "./page-coverage.js";
import { graphOf, href, withParams } from "./route.js";
import { breakable, empty, heading, nameLink, notice, ownerLinks, PAGE_SIZE, pager, tagChip, tile, working } from "./widgets.js";

/** How many tags a summary lists, how many tables a database does, and how many owners there is room for. */
const [LISTED, CHIPS, OWNERS] = [6, 8, 20];

/** @param {Database} database */
function databaseRow({ name, kind, tables }) {
  const all = href("tables", { database: name });
  /** @param {string} table */
  const chip = (table) => h("a", { class: "chip", href: graphOf(table) }, h("span", "", breakable(name ? table.slice(name.length + 1) : table)));
  const tally = kind === "table" ? count(tables.total, "table") : `${NATURES[kind].plural}: ${number(tables.total)}`;
  return h("li", { "--hue": hueOf(`${name}.`) },
    h("div", "", h("a", { href: all }, h("strong", "", breakable(name || "(none)"))), h("span", "muted", tally)),
    h("div", "chips", tables.items.slice(0, CHIPS).map(chip), tables.total > CHIPS && h("a", { class: "link", href: all }, `List all ${number(tables.total)}`)));
}

/** @param {Page<Owner>} owners */
function ownersSummary(owners) {
  if (owners.total === 0) return h("p", "muted", "No table has an owner yet. Name them under owners, or in CODEOWNERS.");
  const rows = owners.items.map(({ name, tables }) => h("li", "", ownerLinks([name]), h("span", "muted", count(tables, "table"))));
  return [h("ul", "savings owners", rows), owners.total > rows.length && h("p", "muted", `and ${number(owners.total - rows.length)} more`)];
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

/** @param {Status} status @param {Cause[]} causes */
function tiles(status, causes) {
  return h("div", "tiles",
    tile("Tables", number(status.tables), `from ${count(status.files, "file")}`),
    tile("Columns", number(status.columns), "declared or used"),
    tile("Edges", number(status.edges), "between columns"),
    certaintyTile(status, causes, (text) => h("a", { href: href("coverage") }, text)));
}

/** @returns {View} */
export function overviewPage() {
  const element = h("div", "page");
  return {
    element,
    async update(params, status, signal) {
      const [databases, { causes }] = await Promise.all([
        backend.databases(withParams({ limit: PAGE_SIZE }, params), signal),
        backend.coverage(withParams({ limit: 1 }), signal),
      ]);
      const scanned = new Date(status.scanned).toLocaleString("en-GB", { dateStyle: "long", timeStyle: isReport ? "long" : "short" });
      fill(element,
        h("div", "lead", heading(status.project, isReport ? "Lineage report on the scan of " : "As scanned on ", scanned),
          status.example.includes(".") && !isReport && h("a", { class: "button example", href: graphOf(status.example) }, "Trace ", h("code", "", breakable(status.example))),
          h("a", { class: "button primary", href: href("graph") }, "Open the graph", icon("arrow"))),
        tiles(status, causes),
        h("div", "overview",
          h("section", "panel", h("header", "", h("h2", "", "Databases")),
            databases.total > 0 ? h("ul", "databases", databases.items.map(databaseRow)) : empty("No tables", "The scan found no SQL that defines or uses one."),
            (databases.total > databases.items.length || Boolean(databases.omitted)) && pager(databases, "database")),
          h("div", "stack",
            panel("Tags", "tags", backend.tags(params, signal).then(tagsSummary)),
            panel("Retention", "ttl", backend.ttl(withParams({ limit: 5 }), signal).then(ttlSummary)),
            panel("Owners", "tables", backend.owners(withParams({ limit: OWNERS }), signal).then(ownersSummary)))));
    },
  };
}
