/** @import { Cause, Child, Finding, Proposals, Status, View } from "./types.js" */
import { backend, isReport } from "./backend.js";
import { fill, h, keepingFocus } from "./dom.js";
import { count, messageOf, number, percent } from "./format.js";
import { href, withParams } from "./route.js";
import { activeFilter, copyButton, empty, filterBox, heading, notice, PAGE_SIZE, pager, placeLink, table, tile, working } from "./widgets.js";

/** @param {Cause[]} causes */
const errorsIn = (causes) => causes.reduce((sum, cause) => sum + cause.errors, 0);

/**
 * The figure that a scan leads with. It is green only if nothing at all is in doubt.
 * @param {Status} status
 * @param {Cause[]} causes
 * @param {(text: string) => Child} [show]
 */
export function certaintyTile({ coverage, statements, failed }, causes, show = (text) => text) {
  const errors = errorsIn(causes);
  const written = coverage.certain + coverage.guessed + coverage.unknown;
  const doubtful = failed > 0 || coverage.certain < written || coverage.unread_files > 0 || causes.some((cause) => cause.severity === "warning");
  const tone = errors > 0 ? "error" : doubtful ? "warning" : statements > 0 ? "good" : "";
  const note = `of ${count(written, "written column")}${errors > 0 ? `; ${count(errors, "error")}` : ""}`;
  return tile("Certain sources", percent(coverage.certain, written), show(note), tone);
}

/** @param {Status} status @param {Cause[]} causes */
function tiles(status, causes) {
  const { coverage, statements, failed } = status;
  const errors = errorsIn(causes);
  const others = causes.reduce((sum, cause) => sum + cause.count, 0) - errors;
  return h("div", "tiles",
    certaintyTile(status, causes),
    tile("Columns in doubt", number(coverage.guessed + coverage.unknown), `${number(coverage.guessed)} guessed, ${number(coverage.unknown)} unknown`),
    tile("Errors", number(errors), `and ${number(others)} warnings or notes`, errors > 0 ? "error" : ""),
    tile("Failed statements", number(failed), `of ${number(statements)}; ${count(coverage.unread_files, "file")} not understood in full`, failed > 0 ? "error" : ""));
}

/** @param {Cause} cause @param {boolean} chosen */
function causeCard(cause, chosen) {
  const mixed = cause.errors > 0 && cause.errors < cause.count;
  const tally = mixed ? `${count(cause.errors, "error")} of ${number(cause.count)}` : count(cause.count, cause.severity);
  return h("a", { class: "cause", href: href("coverage", { code: chosen ? null : cause.code }), "aria-current": chosen && "true", "data-key": `cause ${cause.code}` },
    h("div", "title", h("strong", "", cause.code), h("span", `badge ${cause.severity}`, tally)),
    cause.meaning && h("p", "muted", cause.meaning), h("p", "fix", h("strong", "", "Fix: "), cause.fix));
}

/** What the findings of a cause advise most often. @param {Cause | undefined} cause */
function advice(cause) {
  if (!cause || cause.advice.length === 0) return null;
  return h("ul", { class: "advice", "aria-label": "The commonest advice" }, cause.advice.map(({ help, count: times }) =>
    h("li", "", h("span", "badge", `${number(times)} of ${number(cause.count)}`), h("span", "", help))));
}

/** @param {Finding} finding */
const row = (finding) => h("tr", "",
  h("td", "", placeLink(finding.place)),
  h("td", "", h("span", `badge ${finding.severity}`, finding.code)),
  h("td", "", finding.message, finding.help && h("div", "muted", finding.help)));

/** The causes that the proposals of init can mend. */
const MENDABLE = ["unknown-table", "unbound-variable", "example-value"];

/** It works only when asked to, since it reads every file again. */
function proposalsPanel() {
  const [action, body] = [h("span", ""), h("div", "advised")];

  /** @param {Proposals} proposals */
  function show({ yaml }) {
    if (!yaml) return void fill(body, notice("note", "It has nothing more to propose."));
    const text = h("pre", { tabindex: 0 }, yaml);
    fill(action, copyButton(() => yaml, () => text));
    fill(body, notice("note", "Check each line before you add it to bloodline.yaml: a wrong run date is believed."), text);
  }

  function propose() {
    fill(action);
    fill(body, working()).focus({ preventScroll: true });
    backend.proposals?.().then(show, (error) => fill(body, notice("error", messageOf(error))));
  }
  body.tabIndex = -1;
  fill(action, h("button", { class: "button", onclick: propose }, "Propose settings"));
  return h("section", { class: "panel", id: "proposals" },
    h("header", "", h("h2", "", "Settings"), h("span", "muted", "bloodline init can work out run dates, and each file's own database and values."), h("span", "spacer"), action),
    body);
}

/** @returns {View} */
export function coveragePage() {
  const [summary, proposals, chosen, about, list] = [h("div", "stack", working()), h("div", "optional"), h("div", "choices"), h("div", "advised"), h("div", "")];
  const filter = filterBox("Filter files and messages");
  const findings = h("section", { class: "panel", hidden: true }, h("div", "controls", chosen, filter.element), about, list);
  let proposedFor = "";
  /** @type {Cause | undefined} */
  let shown;

  return {
    element: h("div", "page",
      heading("Coverage", "What the scan did not understand, and how to fix it in the SQL or in bloodline.yaml. Lineage, tags and advice can only be as complete as this.",
        isReport && " A report leaves out what the messages quote from the files."),
      h("div", "stack", summary, proposals, findings)),
    async update(params, status, signal) {
      let coverage = await backend.coverage(withParams({ limit: PAGE_SIZE }, params), signal);
      const code = params.get("code");
      const cause = coverage.causes.find((each) => each.code === code);
      const fixed = code && !cause;
      if (fixed) coverage = await backend.coverage(withParams({ limit: PAGE_SIZE, code: null }, params), signal);
      const clean = status.statements > 0 ? notice("good", "Nothing to fix: the scan has no errors, warnings or notes.")
        : notice("warning", "The scan found no SQL. It reads .sql, .hql, .q and .ddl files, shell scripts, Python and notebooks.");
      if (proposedFor !== status.version) fill(proposals, !isReport && coverage.causes.some((each) => MENDABLE.includes(each.code)) && proposalsPanel());
      proposedFor = status.version;
      filter.sync();
      findings.hidden = coverage.causes.length === 0;
      keepingFocus(() => {
        fill(summary, tiles(status, coverage.causes), findings.hidden ? clean : h("div", "causes", coverage.causes.map((each) => causeCard(each, each === cause))));
        fill(chosen, cause && activeFilter("Cause", "code"));
        fill(about, fixed ? notice("good", `Nothing of the cause ${code} is left. These are the other findings.`) : advice(cause));
        fill(list, coverage.items.length > 0 ? table("findings", ["Place", "Cause", "What happened"], coverage.items.map(row)) : empty("Nothing matches"), pager(coverage, "diagnostic"));
      });
      if (cause && cause.code !== shown?.code) findings.scrollIntoView(); // the causes may fill the window
      shown = cause;
    },
  };
}
