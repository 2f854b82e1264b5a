// Names each edge for URLs, in a way that outlives an edit elsewhere in its file.
/** @import { Diagram, Edge } from "./types.js" */
import { nameOf } from "./format.js";

/** @param {Edge} edge */
const routeOf = (edge) => `${nameOf(edge.from)}>${nameOf(edge.to)}>${edge.kind}@${edge.place.file}`;

/** Gives each edge an id: its ends, kind and file, and its turn among those that share these. @param {Diagram} diagram */
export function identify({ links, edges }) {
  for (const [route, same] of Map.groupBy([...links, ...edges], routeOf)) {
    const inOrder = same.toSorted((a, b) => (a.place.start ?? 0) - (b.place.start ?? 0));
    inOrder.forEach((edge, i) => (edge.id = i === 0 ? route : `${route}~${i + 1}`));
  }
}

/** Links from the first release have the edge's offset in place of its turn. @param {Edge[]} edges @param {string | null} id */
export const findEdge = (edges, id) => edges.find((edge) => edge.id === id || `${routeOf(edge)}:${edge.place.start ?? 0}` === id);
