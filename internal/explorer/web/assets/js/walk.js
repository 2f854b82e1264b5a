// Follows a column through edges that are all at hand, as in a report and in the playground.
/** @import { Diagram, Edge, Ref } from "./types.js" */
import { nameOf } from "./format.js";

/** @param {string} outer @param {string} inner */
const holds = (outer, inner) => inner.startsWith(outer) && /^($|[.[])/.test(inner.slice(outer.length));

/** Whether one key lies within the other. One with a wildcard may be any. @param {Ref} a @param {Ref} b */
function keysOverlap({ key: a = "$" }, { key: b = "$" }) {
  return (a + b).includes("*") || holds(a, b) || holds(b, a);
}

/**
 * @param {Diagram} diagram
 * @param {Ref} start
 * @param {("up" | "down")[]} ways
 * @returns {{ path: Ref[], edges: Edge[] }}
 */
export function walk(diagram, start, ways) {
  const cards = new Map(diagram.tables.map((card) => [card.name, card]));
  const path = new Map([[nameOf(start), start]]);
  /** @type {Set<Edge>} */
  const taken = new Set();
  for (const way of ways) {
    const [near, far] = /** @type {("from" | "to")[]} */ (way === "down" ? ["from", "to"] : ["to", "from"]);
    const byTable = Map.groupBy(diagram.edges, (edge) => edge[near].table);
    const reached = new Map([[nameOf(start), start]]);
    for (const [name, at] of reached) {
      path.set(name, at);
      for (const edge of byTable.get(at.table) ?? []) {
        const end = edge[near];
        const starred = (end.column === "*" || at.column === "*") && cards.get(at.table)?.open;
        if (end.column && !starred && (end.column !== at.column || !keysOverlap(end, at))) continue;
        taken.add(edge);
        // What decides a table's rows affects each of its columns.
        const { table, column } = edge[far];
        const next = column ? [edge[far]] : (cards.get(table)?.columns ?? []).map((c) => ({ table, column: c.name }));
        for (const ref of next) if (!reached.has(nameOf(ref))) reached.set(nameOf(ref), ref);
      }
    }
  }
  return { path: [...path.values()], edges: [...taken] };
}
