// Places the cards with dagre, and routes edges between their rows.
/** @import { Box, Edge, Point } from "./types.js" */
import { Graph, layout } from "../third_party/dagre.js";

/** The room between ranks. A diagram of few ranks can afford more. */
const [GAP, WIDE_GAP, FEW_RANKS] = [76, 140, 3];
/** Where along its last curve an edge's sign may go, the best first. */
const SIGN_PLACES = [0.5, 0.38, 0.62, 0.26, 0.72, 0.16, 0.82, 0.07];
const SIGN_SIZE = 16;
/** The room for an arrow's tip. */
const TIP = 6;

/** @param {Point} a @param {Point} b */
const curve = (a, b) => `C${(a.x + b.x) / 2} ${a.y} ${(a.x + b.x) / 2} ${b.y} ${b.x} ${b.y}`;

/** The point at t, from 0 to 1, along that curve. @param {Point} a @param {Point} b @param {number} t */
const along = (a, b, t) => ({ x: a.x + (b.x - a.x) * (1.5 * t * (1 - t) + t ** 3), y: a.y + (b.y - a.y) * t * t * (3 - 2 * t) });

export class Layout {
  #graph = new Graph();
  /** Names are not used as ids, since dagre keeps those in plain objects. @type {Map<string, string>} */
  #ids = new Map();
  /** @type {number[]} */
  #ranks;
  #stretch = 1;
  /** @type {Point[]} */
  #signs = [];
  /** @type {Map<string, Box>} */
  boxes = new Map();

  /**
   * @param {{ name: string, width: number, height: number }[]} cards
   * @param {Edge[]} links
   * @param {Edge[]} edges These are kept straighter than the links.
   */
  constructor(cards, links, edges) {
    const graph = this.#graph;
    graph.setGraph({ rankdir: "LR", nodesep: 20, edgesep: 12, ranksep: GAP });
    cards.forEach(({ name, width, height }, i) => {
      this.#ids.set(name, `n${i}`);
      graph.setNode(`n${i}`, { width, height });
    });
    for (const [list, weight] of /** @type {const} */ ([[links, 1], [edges, 4]])) {
      for (const { from, to } of list) if (from.table !== to.table) graph.setEdge(this.#id(from.table), this.#id(to.table), { weight });
    }
    if (cards.length > 0) layout(graph);
    this.#ranks = [...new Set([...this.#ids.values()].map((id) => graph.node(id).x))];
    for (const [name, id] of this.#ids) {
      const { x, y, width, height } = graph.node(id);
      this.#stretch = this.#ranks.length > FEW_RANKS ? 1 : (width + WIDE_GAP) / (width + GAP);
      this.boxes.set(name, { x: x * this.#stretch - width / 2, y: y - height / 2, width, height });
    }
  }

  /** @param {string} table */
  #id = (table) => this.#ids.get(table) ?? "";

  /** @param {string} table @returns {Box} */
  box(table) {
    return this.boxes.get(table) ?? { x: 0, y: 0, width: 0, height: 0 };
  }

  /**
   * Routes an edge from a height within one card to a height within another. It passes
   * the ranks between them in the gaps that dagre left, and runs backwards in a cycle.
   * @param {Edge} edge
   * @param {number} fromY
   * @param {number} toY
   * @returns {{ line: string, tip: string, places: Point[] }} The places are those that its sign could take.
   */
  route(edge, fromY, toY) {
    const [source, target] = [this.box(edge.from.table), this.box(edge.to.table)];
    const forward = target.x > source.x;
    const heading = forward ? 1 : -1;
    const end = { x: forward ? target.x - TIP : target.x + target.width + TIP, y: target.y + toY };
    const tip = `M${end.x + heading * TIP} ${end.y}l${-heading * (TIP + 1)} -4v8z`;
    let at = { x: target.x < source.x ? source.x : source.x + source.width, y: source.y + fromY };
    if (target.x === source.x) {
      const spread = at.y === end.y ? 30 : 0;
      const reach = end.x + 30;
      return { line: `M${at.x} ${at.y}C${reach} ${at.y - spread} ${reach} ${end.y + spread} ${end.x} ${end.y}`, tip, places: [{ x: reach - 8, y: (at.y + end.y) / 2 }] };
    }
    let line = `M${at.x} ${at.y}`;
    const points = this.#graph.edge(this.#id(edge.from.table), this.#id(edge.to.table))?.points ?? [];
    for (const point of points.slice(1, -1).filter((p) => this.#ranks.some((x) => Math.abs(x - p.x) < 1))) {
      const [x, half] = [point.x * this.#stretch, (heading * source.width) / 2];
      line += `${curve(at, { x: x - half, y: point.y })}H${x + half}`;
      at = { x: x + half, y: point.y };
    }
    return { line: line + curve(at, end), tip, places: SIGN_PLACES.map((t) => along(at, end, t)) };
  }

  /** Takes the first of some places that no other sign covers. @param {Point[]} places */
  placeSign(places) {
    const free = places.find((place) => this.#signs.every((other) => Math.hypot(place.x - other.x, place.y - other.y) >= SIGN_SIZE));
    if (free) this.#signs.push(free);
    return free;
  }
}

/** @param {Box[]} boxes @returns {Box} */
export function boundsOf(boxes) {
  if (boxes.length === 0) return { x: 0, y: 0, width: 1, height: 1 };
  const x = Math.min(...boxes.map((b) => b.x));
  const y = Math.min(...boxes.map((b) => b.y));
  return { x, y, width: Math.max(...boxes.map((b) => b.x + b.width)) - x, height: Math.max(...boxes.map((b) => b.y + b.height)) - y };
}
