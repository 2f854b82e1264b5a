/** @import { Access, Diagram, Outcome, Place, Ref, Status, View } from "./types.js" */
import { backend } from "./backend.js";
import { DiagramView } from "./diagram.js";
import { classes, fill, h, keepingFocus } from "./dom.js";
import { sqlEditor } from "./editor.js";
import { messageOf, nameOf } from "./format.js";
import { isOrigin } from "./kinds.js";
import { fontsLoaded } from "./measure.js";
import { current, go, graphOf, here, NO_FILE, replace, withParams } from "./route.js";
import { sqlLines } from "./sql.js";
import { identify } from "./steps.js";
import { walk } from "./walk.js";
import { copyButton, diagnosticNotice, empty, modeSwitcher, nameLink, notice, switcher, table, working } from "./widgets.js";

const TYPING_MS = 300;

/** A query on the project's own tables, to begin with. @param {Status} status @param {AbortSignal} signal */
async function example(status, signal) {
  if (!status.example) return "";
  const graph = await backend.graph(withParams({ name: status.example, depth: "0" }), signal);
  /** @param {string} name */
  const quoted = (name) => (/^[a-z_]\w*$/.test(name) ? name : `\`${name.replaceAll("`", "``")}\``);
  const columns = graph.tables.find((card) => card.name === graph.table)?.columns.slice(0, 4).map((column) => quoted(column.name)) ?? ["*"];
  return `-- Paste any SQL. It is analysed as you type, and never run.\nSELECT ${columns.join(", ")}\nFROM ${graph.table.split(".").map(quoted).join(".")};\n`;
}

/** @param {string} label @param {string} param @param {string} none @param {string[]} values */
function chooser(label, param, none, values) {
  const chosen = current().params.get(param) ?? "";
  const select = h("select", { id: param, "data-key": param, onchange: () => go(here({ [param]: select.value })) },
    [...new Set(["", ...values, chosen])].map((value) => h("option", { value, selected: value === chosen }, value || none)));
  return h("label", "chooser", label, select);
}

/** @param {Access} access */
function permissions(access) {
  const reasons = access.reasons ?? (access.complete ? [] : ["Some of the SQL could not be analysed, so it may need more."]);
  const rows = access.tables.map((t) => h("tr", "", h("td", "", h("span", "badge", t.action), " ", nameLink(t.table)), h("td", "", h("div", "chips",
    t.columns.map((column) => h("span", { class: classes("chip", access.missing?.includes(`${t.table}.${column.name}`) && "missing") },
      column.name, h("span", "muted", column.uses.join(", ").replace("_", " ")))),
    Object.entries(t.rows ?? {}).map(([column, values]) => h("span", "chip confined", `only where ${column} is ${values.join(" or ")}`))))));
  return [
    reasons.length > 0 && notice(access.allowed === false ? "error" : "warning", h("ul", "", reasons.map((reason) => h("li", "", reason)))),
    rows.length > 0 ? table("needs", ["Table", "Columns and rows"], rows) : access.complete && empty("No table is read or written"),
  ];
}

/** @param {Outcome} outcome */
function masked({ mask, raw, diagnostics }) {
  if (mask.refused) return notice("error", h("strong", "", "Refused: "), mask.reason);
  return [
    raw.length > 0 && notice("warning", h("ul", "raw", raw.map(({ name, reason }) =>
      h("li", "", name ? ["It sees the raw values of ", h("strong", "", name)] : "It may see raw values", `: ${reason}`)))),
    mask.diagnostics.filter((d) => !diagnostics.some((finding) => finding.message === d.message)).map(diagnosticNotice),
    h("div", "sql wrapped", sqlLines({ before: mask.sql?.trimEnd() ?? "" })),
    h("ul", "changes", mask.changes.map((change) =>
      h("li", "", h("span", "badge note", change.method ?? change.kind.replace("_", " ")), h("span", "name", change.name), h("span", "muted", change.reason)))),
  ];
}

/** @param {Access} access @param {string} role */
function accessVerdict(access, role) {
  if (access.allowed === undefined) return h("span", "muted", "Choose a role to check its grants");
  return h("span", `badge ${access.allowed ? "good" : "error"}`, `${access.allowed ? "allowed" : "denied"} for ${role}`);
}

/** @param {Outcome} outcome @param {string} role */
function maskVerdict({ mask, raw, lineage }, role) {
  if (mask.refused) return h("span", "badge error", "refused");
  if (raw.some(({ name }) => name)) return h("span", "badge warning", "Sees raw values");
  if (raw.length > 0 || mask.diagnostics.some((d) => d.code === "raw-values" || d.code === "unmasked-copy")) return h("span", "badge warning", "May see raw values");
  if (mask.changes.length > 0) return h("span", "muted", role ? `as ${role} must run it` : "with every mask");
  if (readsTags(lineage)) return h("span", "badge warning", "Reads tagged data that has no mask");
  return h("span", "muted", mask.diagnostics.length > 0 ? "No mask applies, but see the warnings" : "Nothing protected is touched");
}

/** @param {Diagram} lineage */
function readsTags({ tables, edges }) {
  const tagged = new Set(tables.flatMap((card) => card.columns.filter((c) => c.tags?.length).map((c) => nameOf({ table: card.name, column: c.name }))));
  return edges.some(({ from }) => !from.key && tagged.has(nameOf(from)));
}

/** @returns {View} */
export function playgroundPage() {
  let typing = 0;
  /** The SQL that the URL last had, which the editor may be ahead of. @type {string | null | undefined} */
  let fromURL;
  /** @type {Diagram} */
  let lineage = { tables: [], links: [], edges: [], truncated: false };
  /** The trial that was last drawn. A new scan leaves the view of the same one where it is. */
  let framed = "none";
  let maskedSQL = "";

  function save() {
    clearTimeout(typing);
    if (!typing || current().page !== "playground") return;
    typing = 0;
    fromURL = editor.text() || " ";
    replace({ sql: fromURL });
  }
  const editor = sqlEditor(() => {
    clearTimeout(typing);
    typing = setTimeout(save, TYPING_MS);
  }, save);

  /** @param {Ref | null} column */
  function draw(column) {
    const { path, edges } = column ? walk(lineage, column, ["up", "down"]) : { path: [], edges: [] };
    /** @param {string} name */
    const written = (name) => !lineage.links.some((link) => link.from.table === name);
    view.draw({ diagram: lineage, centre: "", column, path, pathTables: 1, pathKnown: !lineage.truncated, lit: edges, complete: true, rowsFor: (card) => (written(card.name) ? 40 : 0) });
    editor.mark(edges[0]?.place);
  }
  const view = new DiagramView({
    column: draw,
    edge(edge) {
      view.select(edge);
      editor.mark(edge.place);
    },
    centre: (name) => lineage.tables.some((card) => card.name === name && card.place) && go(graphOf(name)),
  });

  const [options, timing, mode, remarks] = [h("div", "options"), h("div", ""), h("div", ""), h("div", "remarks")];
  const [accessSaid, maskSaid] = [h("span", "verdict"), h("span", "verdict")];
  const [needs, rewritten] = ["Permissions", "Masked SQL"].map((label) => h("div", { class: "body", tabindex: 0, role: "region", "aria-label": label }, working()));
  const copy = copyButton(() => maskedSQL, () => rewritten.querySelector(".sql"));
  const element = h("div", "playground",
    h("section", "panel", h("header", "", h("h1", "", "SQL"), h("span", "spacer"), options), editor.element, remarks),
    h("section", "panel", h("header", "", h("h2", "", "Lineage"), h("span", "muted clip", "Choose an edge to find it in the SQL"), h("span", "spacer"), mode), view.element),
    h("section", { class: "panel", id: "masked" }, h("header", "", h("h2", "", "Masked"), maskSaid, h("span", "spacer"), timing, copy), rewritten),
    h("section", { class: "panel", id: "permissions" }, h("header", "", h("h2", "", "Permissions"), accessSaid), needs));

  /** @param {Place} place */
  const marker = (place) => h("button", { class: "place", onclick: () => editor.mark(place) }, `line ${place.line}`);

  /** @param {Outcome | undefined} outcome @param {string} role @param {string} failure */
  function show(outcome, role, failure) {
    const all = outcome?.lineage ?? { tables: [], links: [], edges: [], truncated: false };
    identify(all);
    lineage = { ...all, edges: all.edges.filter((edge) => current().params.get("mode") === "affect" || isOrigin(edge.kind)) };
    maskedSQL = outcome?.mask.sql ?? "";
    copy.hidden = !maskedSQL;
    fill(remarks, failure && notice("error", failure), lineage.truncated && notice("note", "The lineage is too large to draw whole; 'bloodline lineage' lists all of it."),
      outcome?.diagnostics.map((d) => notice(d.severity, marker(d.place), " ", d.message, d.help && h("span", "muted", ` – ${d.help}`))));
    fill(accessSaid, outcome && accessVerdict(outcome.permissions, role));
    fill(maskSaid, outcome && maskVerdict(outcome, role));
    fill(needs, outcome && permissions(outcome.permissions));
    fill(rewritten, outcome && masked(outcome));
    draw(null);
    const trial = String(withParams(NO_FILE, current().params));
    if (trial !== framed || !outcome) view.frame(false);
    framed = outcome ? trial : "none";
  }

  return {
    element,
    async update(params, status, signal) {
      const [dialect, role, when] = ["dialect", "role", "timing"].map((name) => params.get(name) ?? "");
      keepingFocus(() => {
        fill(options, chooser("Dialect", "dialect", "as configured", status.dialects), chooser("Role", "role", "none", status.roles));
        fill(mode, modeSwitcher());
        fill(timing, switcher("Where the masks go", "timing", [["", "On reads", "Filters and joins see masked values"], ["post", "On outputs", "The SQL computes on raw values"]]));
      });
      if (params.get("sql") !== fromURL) editor.set(params.get("sql") ?? (await example(status, signal)));
      fromURL = params.get("sql");
      const sql = editor.text();
      await fontsLoaded;
      try {
        show(sql.trim() ? await backend.playground?.({ sql, dialect, role, timing: when }, signal) : undefined, role, "");
      } catch (error) { // it is shown here, so that the SQL is not lost
        if (!signal.aborted) show(undefined, role, messageOf(error));
      }
    },
  };
}
