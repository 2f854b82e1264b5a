/** @import { Kept, KeptColumns, Retention, Verdict, View } from "./types.js" */
import { backend } from "./backend.js";
import { classes, fill, h, keepingFocus } from "./dom.js";
import { bytes, count } from "./format.js";
import { withParams } from "./route.js";
import {
  breakable, columnLinks, diagnosticNotices, empty, filterBox, gapsNotice, heading, nameLink, ownedBy, PAGE_SIZE, pager, placeLink, someOf, table, talliedSwitcher, working,
} from "./widgets.js";

/** @param {Verdict} verdict */
function keep(verdict) {
  if (verdict.ttl_days === null) return h("span", `badge ${verdict.status}`, verdict.status);
  return [
    h("strong", "", count(verdict.ttl_days, "day")),
    verdict.keep_latest && h("span", { class: "muted", title: "The newest partition must stay, however old it is" }, " + latest"),
    verdict.pinned.length > 0 && h("div", { class: "muted pinned", title: "These are read whatever the run date" }, "+ ", someOf(verdict.pinned, breakable)),
  ];
}

/** The days that are read, over the days that are kept. @param {Verdict} verdict @param {number} kept @param {number} scale */
function bar(verdict, kept, scale) {
  const read = verdict.lookback_days === null ? 0 : verdict.lookback_days + 1;
  const label = `${verdict.status === "bounded" ? `${count(read, "day")} read` : verdict.status}${kept ? `, ${count(kept, "day")} kept` : ""}`;
  /** @param {string} name @param {number} days */
  const part = (name, days) => days > 0 && h("span", { class: name, "--share": days / scale });
  return h("div", { class: "bar", role: "img", title: label, "aria-label": label },
    verdict.status === "unbounded" && part("endless", scale), verdict.status === "unknown" && part("doubtful", scale),
    part("kept", kept), part("margin", verdict.ttl_days ?? 0), part("read", read), kept > 0 && h("span", { class: "limit", "--share": kept / scale }));
}

/** @param {Verdict} verdict */
const because = (verdict) => [placeLink(verdict.because), verdict.reason && h("span", "reason muted", " ", verdict.reason)];

/** @typedef {{ scale: number, sized: boolean }} Look */

/** @param {Kept} t @param {Look} look */
function tableRow(t, { scale, sized }) {
  const saving = sized ? t.saved_bytes > 0 && bytes(t.saved_bytes) : t.saved_days > 0 && count(t.saved_days, "day");
  const beyond = t.too_short && (t.too_short.file !== t.because?.file || t.too_short.line !== t.because.line) && t.too_short;
  return h("tr", classes(t.too_short && "too-short"),
    h("td", "", nameLink(t.name),
      t.inferred && [" ", h("span", { class: "badge", title: "The advice rests on how it is written and read" }, "no DDL")],
      ownedBy(t.owners)),
    h("td", "", bar(t, t.retention_days ?? 0, scale)),
    h("td", "", keep(t)),
    h("td", "", t.retention_days && count(t.retention_days, "day"), t.too_short && h("div", "", h("span", "badge error", "too short"))),
    h("td", "saving", saving),
    h("td", "", because(t), beyond && h("div", "muted", "read beyond what is kept by ", placeLink(beyond))));
}

/** @param {string} table @param {KeptColumns} group @param {Look} look */
const columnsRow = (table, group, { scale }) => h("tr", "of-columns",
  h("td", "", columnLinks(table, group.names)),
  h("td", "", bar(group, 0, scale)),
  h("td", "", keep(group)),
  h("td", ""),
  h("td", "part", group.saved_bytes > 0 && `${bytes(group.saved_bytes)} of that`),
  h("td", "", because(group), group.feeds_only_unread && h("span", "reason", ", only to fill unread columns")));

/** What the rows in view save, where that is less than the headline. @param {Retention} advice */
function subtotal({ items, saved_bytes }) {
  const listed = items.reduce((sum, t) => sum + t.saved_bytes, 0);
  return listed < saved_bytes && h("p", "subtotal muted", `These tables save ${bytes(listed)}, and those that are not listed here ${bytes(saved_bytes - listed)}.`);
}

/** @param {Retention} advice */
function statuses({ counts }) {
  return talliedSwitcher("Status", "status", [
    { value: "bounded", text: "Bounded", tally: counts.bounded },
    { value: "unbounded", text: "Unbounded", tally: counts.unbounded },
    { value: "unknown", text: "Unknown", tally: counts.unknown },
    { value: "too_short", text: "Too short", tally: counts.too_short },
  ], counts.bounded + counts.unbounded + counts.unknown);
}

/** @returns {View} */
export function ttlPage() {
  const [remarks, choices, list] = [h("div", "remarks"), h("div", "choices"), h("div", "", working())];
  const filter = filterBox("Filter tables");
  const key = h("ul", "bar-key", [["read", "read"], ["margin", "margin"], ["kept", "kept today"]].map(([part, text]) => h("li", "", h("span", "bar", h("span", { class: part, "--share": 1 })), text)));
  const total = h("span", "");
  return {
    element: h("div", "page",
      heading("Retention", "How far back each table is read, against how long it is kept, the largest saving first. Only readers that were scanned count. ", total),
      remarks, h("section", "panel", h("div", "controls", choices, filter.element, h("span", "spacer"), key), list)),
    async update(params, _, signal) {
      const advice = await backend.ttl(withParams({ limit: PAGE_SIZE }, params), signal);
      const scale = Math.max(1, ...advice.items.flatMap((t) => [t.retention_days ?? 0, t.ttl_days ?? 0, ...t.columns.map((group) => group.ttl_days ?? 0)]));
      const look = { scale, sized: advice.sized };
      const none = Object.values(advice.counts).some(Boolean) ? empty("No table matches")
        : empty("No table is partitioned by time", "The advice needs DDL, or a metastore export, that lists the partition columns.");
      filter.sync();
      fill(total, advice.sized && h("strong", "", `Following the advice saves about ${bytes(advice.saved_bytes)}.`));
      fill(remarks, gapsNotice(advice.gaps, (places) => `Incomplete: ${places} may read any table, so any verdict may be too short`), diagnosticNotices(advice.diagnostics));
      keepingFocus(() => {
        fill(choices, statuses(advice));
        fill(list, advice.items.length === 0 ? none : table("ttl", ["Table and columns", `0 to ${count(scale, "day")}`, "Keep", "Kept today", "Saves", "Deciding reader"],
          advice.items.map((t) => [tableRow(t, look), t.columns.map((group) => columnsRow(t.name, group, look))])), subtotal(advice), pager(advice, "table"));
      });
    },
  };
}
