/** @import { Kept, Retention, Verdict, View } from "./types.js" */
import { backend } from "./backend.js";
import { classes, fill, h, keepingFocus } from "./dom.js";
import { bytes, count, number } from "./format.js";
import { graphOf, withParams } from "./route.js";
import { diagnosticNotice, empty, filterBox, gapsNotice, heading, nameLink, PAGE_SIZE, pager, placeLink, switcher, table, working } from "./widgets.js";

const MOST_NAMES = 8;

/** @param {Verdict} verdict */
function keep(verdict) {
  if (verdict.ttl_days === null) return h("span", `badge ${verdict.status}`, verdict.status);
  return [
    h("strong", "", count(verdict.ttl_days, "day")),
    verdict.keep_latest && h("span", { class: "muted", title: "The newest partition must stay, however old it is" }, " + latest"),
    verdict.pinned.length > 0 && h("span", { class: "muted", title: verdict.pinned.join("\n") }, ` + ${number(verdict.pinned.length)} pinned`),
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

/** @param {Kept} t @param {number} scale @param {boolean} sized */
function rows(t, scale, sized) {
  const saving = sized ? t.saved_bytes > 0 && bytes(t.saved_bytes) : t.saved_days > 0 && count(t.saved_days, "day");
  const beyond = t.too_short && (t.too_short.file !== t.because?.file || t.too_short.line !== t.because.line) && t.too_short;
  return [
    h("tr", classes(t.too_short && "too-short"),
      h("td", "", nameLink(t.name)), h("td", "", bar(t, t.retention_days ?? 0, scale)), h("td", "", keep(t)),
      h("td", "", t.retention_days ? count(t.retention_days, "day") : h("span", "muted", "–")),
      h("td", "saving", t.too_short ? h("span", "badge error", "too short") : saving),
      h("td", "", because(t), beyond && h("div", "muted", "read beyond what is kept by ", placeLink(beyond)))),
    t.columns.map((group) => h("tr", "of-columns",
      h("td", { title: group.names.join(", ") }, group.names.slice(0, MOST_NAMES).map((name, i) => [i > 0 && ", ", h("a", { href: graphOf(`${t.name}.${name}`) }, name)]),
        group.names.length > MOST_NAMES && ` and ${number(group.names.length - MOST_NAMES)} more`),
      h("td", "", bar(group, 0, scale)), h("td", "", keep(group)), h("td", ""), h("td", ""), h("td", "", because(group)))),
  ];
}

/** @param {Retention} advice */
function statuses({ counts }) {
  /** @param {keyof Retention["counts"] | ""} status @param {string} text @returns {Parameters<typeof switcher>[2][number]} */
  const choice = (status, text) => [status, [text, h("span", "tally", number(status ? counts[status] : counts.bounded + counts.unbounded + counts.unknown))]];
  return switcher("Status", "status", [
    choice("", "All"), choice("bounded", "Bounded"), choice("unbounded", "Unbounded"), choice("unknown", "Unknown"), choice("too_short", "Too short"),
  ], { offset: null });
}

/** @returns {View} */
export function ttlPage() {
  const [remarks, choices, list] = [h("div", "remarks"), h("div", ""), h("div", "", working())];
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
      const none = Object.values(advice.counts).some(Boolean) ? empty("No table matches")
        : empty("No table is partitioned by time", "The advice needs DDL, or a metastore export, that lists the partition columns.");
      filter.sync();
      fill(total, advice.sized && h("strong", "", `Following the advice saves about ${bytes(advice.saved_bytes)}.`));
      fill(remarks, gapsNotice(advice.gaps, (places) => `Incomplete: ${places} may read any table, so any verdict may be too short`), advice.diagnostics.map(diagnosticNotice));
      keepingFocus(() => {
        fill(choices, statuses(advice));
        fill(list, advice.items.length === 0 ? none : table("ttl", ["Table and columns", `0 to ${count(scale, "day")}`, "Keep", "Kept today", "Saves", "Deciding reader"],
          advice.items.map((t) => rows(t, scale, advice.sized))), pager(advice, "table"));
      });
    },
  };
}
