/** @import { Listed, Nature, Tables, View } from "./types.js" */
import { backend } from "./backend.js";
import { fill, h, keepingFocus } from "./dom.js";
import { number } from "./format.js";
import { iconOf, NATURES } from "./nature.js";
import { withParams } from "./route.js";
import { activeFilter, empty, filterBox, heading, nameLink, ownerLinks, PAGE_SIZE, pager, table, talliedSwitcher, working } from "./widgets.js";

/** @param {Listed} t */
function columns(t) {
  if (!t.open || t.kind === "consumer") return number(t.columns);
  return t.columns > 0 ? [number(t.columns), h("span", "muted", " or more")] : h("span", "muted", "not known");
}

/** @param {Listed} t @param {boolean} owned */
const row = (t, owned) => h("tr", "",
  h("td", "", h("div", "with-icon", iconOf(t), nameLink(t.name))),
  h("td", "", columns(t)),
  owned && h("td", "", ownerLinks(t.owners)),
  h("td", "muted", t.comment ?? (NATURES[t.kind].meaning || (t.open && "no DDL"))));

/** @param {Tables} tables @param {string | null} chosen */
function natures({ counts }, chosen) {
  const present = /** @type {Nature[]} */ (Object.keys(NATURES)).filter((kind) => counts[kind] || kind === chosen);
  return talliedSwitcher("Kind", "kind", present.map((kind) => ({ value: kind, text: NATURES[kind].plural, tally: counts[kind] ?? 0 })));
}

/** @returns {View} */
export function tablesPage() {
  const [choices, list] = [h("div", "choices"), h("div", "", working())];
  const filter = filterBox("Filter names and comments");
  return {
    element: h("div", "page",
      heading("Tables", "All that the graph has: tables and views, readers outside the repository, folders, and the tables of other systems."),
      h("section", "panel", h("div", "controls", choices, filter.element), list)),
    async update(params, _, signal) {
      const tables = await backend.tables(withParams({ limit: PAGE_SIZE }, params), signal);
      const owned = tables.items.some((t) => t.owners.length > 0);
      filter.sync();
      keepingFocus(() => {
        fill(choices, natures(tables, params.get("kind")), activeFilter("Database", "database"), activeFilter("Owner", "owner"));
        fill(list,
          tables.items.length > 0 ? table("tables", ["Name", "Columns", owned && "Owners", "About"], tables.items.map((t) => row(t, owned))) : empty("No table matches"),
          pager(tables, "name"));
      });
    },
  };
}
