/** @import { Child, View, Waste } from "./types.js" */
import { backend } from "./backend.js";
import { fill, h, keepingFocus } from "./dom.js";
import { bytes, count } from "./format.js";
import { withParams } from "./route.js";
import {
  columnLinks, diagnosticNotices, empty, filterBox, gapsNotice, heading, nameLink, ownerLinks, PAGE_SIZE, pager, placeLink, someOf, table, talliedSwitcher, working,
} from "./widgets.js";

/** @param {Waste} waste @returns {Child} */
function finding(waste) {
  switch (waste.kind) {
    case "columns":
      return [h("span", "badge note", count(waste.with.length, "unused column")), " ", columnLinks(waste.name, waste.with)];
    case "duplicate":
      return [h("span", "badge", "same result"), " as ", someOf(waste.with, nameLink)];
    case "table":
      return [h("span", "badge warning", "unused table"), waste.with.length > 0 && [" feeds only ", someOf(waste.with, nameLink)]];
  }
}

/** @returns {View} */
export function unusedPage() {
  const [remarks, choices, list, total] = [h("div", "remarks"), h("div", "choices"), h("div", "", working()), h("span", "")];
  const filter = filterBox("Filter tables");
  return {
    element: h("div", "page",
      heading("Unused", "What jobs write and nothing reads, and what is computed twice. Readers outside the repository count only if they are under consumers, query_logs or ttl.exported. ", total),
      remarks, h("section", "panel", h("div", "controls", choices, filter.element), list)),
    async update(params, _, signal) {
      const unused = await backend.unused(withParams({ limit: PAGE_SIZE }, params), signal);
      const { counts, sized } = unused;
      const owned = unused.items.some((waste) => waste.owners.length > 0);
      const rows = unused.items.map((waste) => h("tr", "",
        h("td", "", nameLink(waste.name)), h("td", "", finding(waste)), sized && h("td", "saving", waste.bytes > 0 && bytes(waste.bytes)),
        owned && h("td", "", ownerLinks(waste.owners)), h("td", "", placeLink(waste.place))));
      const none = empty(Object.values(counts).some(Boolean) ? "Nothing matches" : "Nothing is known to be unused");
      filter.sync();
      fill(total, sized && h("strong", "", `All of it takes about ${bytes(unused.bytes)}.`));
      fill(remarks, gapsNotice(unused.gaps, (places) => `Incomplete: ${places} may read any table, so any of these may be in use`), diagnosticNotices(unused.diagnostics));
      keepingFocus(() => {
        fill(choices, talliedSwitcher("Kind", "kind", [
          { value: "table", text: "Tables", tally: counts.table },
          { value: "columns", text: "With unused columns", tally: counts.columns },
          { value: "duplicate", text: "Same result", tally: counts.duplicate },
        ]));
        fill(list, rows.length > 0 ? table("unused", ["Table", "Finding", sized && "Takes", owned && "Owners", "Written at"], rows) : none, pager(unused, "finding"));
      });
    },
  };
}
