// Draws tables as cards, left to right, with links between them and edges between their columns.
/** @import { Card, Diagram, Edge, Ref } from "./types.js" */
import { CardView, fitCards } from "./card.js";
import { classes, fill, h, icon, keepingFocus, svg } from "./dom.js";
import { nameOf, placeName } from "./format.js";
import { isOrigin, KINDS, legend, sign } from "./kinds.js";
import { boundsOf, Layout } from "./layout.js";
import { Viewport } from "./viewport.js";

/**
 * @typedef {object} Scene
 * @property {Diagram} diagram
 * @property {string} centre
 * @property {Ref | null} column The chosen column.
 * @property {Ref[]} path What it reaches.
 * @property {number} pathTables How many tables that is in.
 * @property {boolean} pathKnown Whether all else is sure to be off the path, and so may be dimmed.
 * @property {Edge[]} lit The edges of that path.
 * @property {boolean} complete Whether every edge gets its rows, however many that takes.
 * @property {(card: Card, onPath: boolean) => number} rowsFor How many rows to fill a card up to.
 *
 * @typedef {object} Actions
 * @property {(ref: Ref | null) => void} column
 * @property {(edge: Edge) => void} edge
 * @property {(table: string) => void} [table]
 * @property {(table: string) => void} [centre]
 * @property {(table: string, way: "up" | "down") => void} [expand]
 */

/** Below this zoom names are hard to read, so only the user goes there. */
const READABLE = 0.9;

/** @param {Edge} edge */
const tablesOf = (edge) => `${edge.from.table}\n${edge.to.table}`;

export class DiagramView {
  #viewport = new Viewport(() => this.#fitAll(), () => this.#countUnseen());
  #unseen = h("button", { class: "unseen", title: "Fit everything", onclick: () => this.#fitAll() });
  #legend = h("ul", { class: "legend", "aria-label": "Kinds of edge" });
  #layout = new Layout([], [], []);
  /** @type {Map<string, CardView>} */
  #cards = new Map();
  /** Each line with the edges that it stands for. @type {Map<SVGElement, Edge[]>} */
  #lines = new Map();
  /** @type {Scene | undefined} */
  #scene;
  #actions;

  /** @param {Actions} actions */
  constructor(actions) {
    this.#actions = actions;
    /** @param {"plus" | "minus" | "fit"} name @param {string} label @param {() => void} onclick */
    const tool = (name, label, onclick) => h("button", { class: "tool", title: label, "aria-label": label, onclick }, icon(name));
    this.element = h("div", "diagram", this.#viewport.element, h("div", "foot", this.#legend, h("div", "zoom", this.#unseen,
      tool("minus", "Zoom out", () => this.#viewport.zoomBy(0.8)), tool("plus", "Zoom in", () => this.#viewport.zoomBy(1.25)), tool("fit", "Fit everything", () => this.#fitAll()))));
    this.#viewport.plane.addEventListener("keydown", (event) => this.#moveFocus(event));
  }

  /** @param {Scene} scene @param {Ref} [held] What is to stay where it is on the screen. */
  draw(scene, held) {
    const { tables, links, edges } = scene.diagram;
    const before = held && this.#pointOf(held);
    const needed = Map.groupBy([...(scene.column ? [scene.column] : []), ...edges.flatMap((edge) => [edge.from, edge.to]), ...scene.path], (ref) => ref.table);
    this.#scene = scene;
    this.#cards = new Map(tables.map((card) => [card.name, new CardView(card, scene, needed.get(card.name) ?? [])]));
    fitCards([...this.#cards.values()]);
    this.#layout = new Layout([...this.#cards.values()], links, edges);
    this.#lines.clear();

    const lit = new Set([...scene.path, ...scene.lit.flatMap((edge) => [edge.from, edge.to])].flatMap((ref) => [ref.table, nameOf(ref)]));
    const joined = new Set(edges.map(tablesOf));
    const plain = links.filter((link) => !joined.has(tablesOf(link)));
    const edgeLines = this.#drawEdges(edges, scene); // first, so that their signs get the best places
    const lines = svg("svg", { class: "lines", "aria-hidden": "true" }, this.#drawLinks(plain, scene), edgeLines);
    const inOrder = [...this.#layout.boxes].sort(([, a], [, b]) => a.x - b.x || a.y - b.y);
    const after = held && this.#pointOf(held);
    if (before && after) this.#viewport.hold(before, after);
    keepingFocus(() => fill(this.#viewport.plane, lines, inOrder.map(([name, box]) => this.#cards.get(name)?.render(box, this.#actions, lit))));
    this.#countUnseen();

    const drawn = scene.column ? edges : [...edges, ...plain];
    fill(this.#legend, legend((kind) => (isOrigin(kind) && !scene.complete) || drawn.some((edge) => edge.kind === kind), drawn.some((edge) => !edge.certain)));
  }

  /** One line for each pair of tables, in the strongest of its kinds. @param {Edge[]} links @param {Scene} scene */
  #drawLinks(links, scene) {
    const order = Object.keys(KINDS);
    return [...Map.groupBy(links, tablesOf).values()].map((same) =>
      this.#line(same.toSorted((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind)), classes("link", scene.column && scene.pathKnown && "dim")));
  }

  /** One line for each pair of rows and kind. @param {Edge[]} edges @param {Scene} scene */
  #drawEdges(edges, scene) {
    const lit = new Set(scene.lit);
    return [...Map.groupBy(edges, (edge) => `${tablesOf(edge)}\n${this.#anchors(edge)}\n${edge.kind}`).values()].map((same) =>
      this.#line(same, classes(scene.column && (same.some((edge) => lit.has(edge)) ? "lit" : "dim"))));
  }

  /** The heights at which an edge leaves one card and meets the other. @param {Edge} edge */
  #anchors(edge) {
    return [edge.from, edge.to].map((ref) => this.#cards.get(ref.table)?.anchor(edge.from.column ? ref : undefined) ?? 0);
  }

  /** @param {Edge[]} same @param {string} className */
  #line(same, className) {
    const [edge] = same;
    const [fromY, toY] = this.#anchors(edge);
    const route = this.#layout.route(edge, fromY, toY);
    const certain = same.some((each) => each.certain);
    const place = (edge.kind !== "identity" || !certain) && this.#layout.placeSign(route.places);
    const line = svg("g", { class: classes("edge", edge.kind, !certain && "guess", className), "data-edge": edge.id, onclick: () => this.#actions.edge(edge) },
      svg("title", {}, `${nameOf(edge.from)} → ${nameOf(edge.to)}\n${KINDS[edge.kind].label}${certain ? "" : " (a guess)"}, ${placeName(edge.place)}`),
      svg("path", { class: "target", d: route.line }), svg("path", { class: "line", d: route.line }), svg("path", { class: "tip", d: route.tip }),
      place && sign(edge.kind, certain, place));
    this.#lines.set(line, same);
    return line;
  }

  /** @param {Ref} ref */
  #pointOf(ref) {
    const box = this.#layout.boxes.get(ref.table);
    return box && { x: box.x, y: box.y + (this.#cards.get(ref.table)?.anchor(ref.column ? ref : undefined) ?? 0) };
  }

  /** @param {Edge | undefined} edge */
  select(edge) {
    for (const [line, edges] of this.#lines) line.classList.toggle("selected", edge !== undefined && edges.includes(edge));
  }

  #fitAll() {
    this.#viewport.fit(boundsOf([...this.#layout.boxes.values()]), true);
  }

  /** Shows the path, or else every card, as far as it stays readable. @param {boolean} glide */
  frame(glide) {
    const { path = [], column, centre = "" } = this.#scene ?? {};
    const boxes = column ? [...new Set(path.map((ref) => ref.table))].map((table) => this.#layout.box(table)) : [...this.#layout.boxes.values()];
    const rightmost = boxes.toSorted((a, b) => b.x - a.x)[0];
    this.#viewport.fit(boundsOf(boxes), glide, READABLE, this.#layout.boxes.get(column?.table ?? centre) ?? rightmost);
    this.reveal([column?.table ?? centre], glide);
  }

  /** Says how many cards are out of view, since a view opens no smaller than can be read. */
  #countUnseen() {
    const unseen = [...this.#layout.boxes.values()].filter((box) => !this.#viewport.shows(box)).length;
    this.#unseen.textContent = unseen > 0 ? `${unseen} out of view` : "";
  }

  /** Gives the focus to a row or a card or, if that is gone, to the graph. @param {Ref} [ref] */
  focus(ref) {
    const buttons = [...this.#viewport.plane.querySelectorAll("button")];
    const target = ref && (buttons.find((b) => b.dataset.name === nameOf(ref)) ?? buttons.find((b) => b.dataset.key === `table ${ref.table}`));
    (target ?? this.#viewport.element).focus({ preventScroll: true });
  }

  /** A card that is in view, to hold still when the graph changes. @returns {Ref | undefined} */
  landmark() {
    const seen = [...this.#layout.boxes].filter(([, box]) => this.#viewport.shows(box)).map(([table]) => table);
    const table = seen.find((name) => name === this.#scene?.centre) ?? seen[0] ?? this.#scene?.centre;
    return table ? { table } : undefined;
  }

  /** @param {string[]} tables */
  reveal(tables, glide = true) {
    const boxes = tables.flatMap((table) => this.#layout.boxes.get(table) ?? []);
    if (boxes.length > 0) this.#viewport.reveal(boundsOf(boxes), glide);
  }

  /** Up and down move within a card, and left and right along an edge or a link. @param {KeyboardEvent} event */
  #moveFocus(event) {
    const from = event.target;
    const card = from instanceof HTMLElement && from.closest("section");
    if (!card || !event.key.startsWith("Arrow") || event.altKey) return;
    event.preventDefault();
    if (event.key === "ArrowUp" || event.key === "ArrowDown") {
      const stops = [...card.querySelectorAll("button")].filter((button) => !button.matches(".expand"));
      return stops[stops.findIndex((stop) => stop === from) + (event.key === "ArrowUp" ? -1 : 1)]?.focus({ preventScroll: true });
    }
    const [near, far] = /** @type {("from" | "to")[]} */ (event.key === "ArrowLeft" ? ["to", "from"] : ["from", "to"]);
    const leaving = [...this.#lines.values()].map(([edge]) => edge).filter((edge) => edge[near].table === card.dataset.table && edge[far].table !== card.dataset.table);
    const end = (leaving.find((edge) => nameOf(edge[near]) === from.dataset.name) ?? leaving[0])?.[far];
    if (end) this.focus(end);
  }
}
