/** @import { Cause, Finding, Status, View } from "./types.js" */
import { backend } from "./backend.js";
import { fill, h, keepingFocus } from "./dom.js";
import { count, number, percent } from "./format.js";
import { href, withParams } from "./route.js";
import { empty, filterBox, heading, notice, PAGE_SIZE, pager, placeLink, table, working } from "./widgets.js";

/** @param {Status} status */
function share({ statements, failed, files }) {
  return h("section", "panel understood",
    h("strong", "", percent(statements - failed, statements)),
    h("div", "",
      h("p", "", `${number(statements - failed)} of ${count(statements, "statement")} understood, in ${count(files, "file")}`, failed > 0 && h("span", "badge error", `${number(failed)} failed`)),
      h("div", { class: failed ? "meter failing" : "meter" }, h("span", { "--share": (statements - failed) / (statements || 1) }))));
}

/** @param {Cause} cause @param {boolean} chosen */
function causeCard(cause, chosen) {
  return h("a", { class: "cause", href: href("coverage", { code: chosen ? null : cause.code }), "aria-current": chosen && "true", "data-key": `cause ${cause.code}` },
    h("div", "title", h("strong", "", cause.code), h("span", `badge ${cause.severity}`, count(cause.count, cause.severity))),
    cause.meaning && h("p", "muted", cause.meaning), cause.fix && h("p", "", h("strong", "", "Fix: "), cause.fix));
}

/** @param {Finding} finding */
const row = (finding) => h("tr", "",
  h("td", "", placeLink(finding.place)),
  h("td", "", h("span", `badge ${finding.severity}`, finding.code)),
  h("td", "", finding.message, finding.help && h("div", "muted", finding.help)));

/** @returns {View} */
export function coveragePage() {
  const [summary, list] = [h("div", "stack", working()), h("div", "")];
  const filter = filterBox("Filter files and messages");
  const findings = h("section", { class: "panel", hidden: true }, h("div", "controls", filter.element), list);
  return {
    element: h("div", "page", heading("Coverage", "What the scan did not understand, and how to fix it. Lineage, tags and advice can only be as complete as this."), h("div", "stack", summary, findings)),
    async update(params, status, signal) {
      const coverage = await backend.coverage(withParams({ limit: PAGE_SIZE }, params), signal);
      const clean = status.statements > 0 ? notice("good", "Nothing to fix: the scan has no errors, warnings or notes.")
        : notice("warning", "The scan found no SQL. It reads .sql, .hql, .q and .ddl files, shell scripts, Python and notebooks.");
      filter.sync();
      findings.hidden = coverage.causes.length === 0;
      keepingFocus(() => {
        fill(summary, share(status), findings.hidden ? clean : h("div", "causes", coverage.causes.map((cause) => causeCard(cause, cause.code === params.get("code")))));
        fill(list, coverage.items.length > 0 ? table("findings", ["Place", "Cause", "What happened"], coverage.items.map(row)) : empty("Nothing matches"), pager(coverage, "diagnostic"));
      });
    },
  };
}
