// A table as a card: which of its columns get a row, and where each row is.
/** @import { Box, Card, Column, Ref } from "./types.js" */
/** @import { Actions, Scene } from "./diagram.js" */
import { classes, h, icon } from "./dom.js";
import { count, hueOf, nameOf, number } from "./format.js";
import { FONTS, linesOf, widthOf } from "./measure.js";
import { iconOf, NATURES } from "./nature.js";

// diagram.css has the same heights.
const LINE = 16;
const HEAD_PADDING = 7;
const ROW_PADDING = 3;
const ROWS_PADDING = 4;
const ROW = LINE + 2 * ROW_PADDING;
/** The widths that a head, a row and a key need beside their text, and that each tag's mark adds. */
const BESIDE = { head: 48, row: 24, key: 46, mark: 18 };
const [LEAST_WIDTH, MOST_WIDTH] = [200, 290];
/** The cards on a path share PATH_ROWS rows, and each has between these bounds. Edges to its other columns end at its foot. */
const [PATH_ROWS, LEAST_LIT, MOST_LIT] = [84, 2, 14];
const MOST_MARKS = 3;

/** @param {string[]} [tags] */
export const tagMarks = (tags) => tags?.slice(0, MOST_MARKS).map((tag) => h("span", { class: "tag-mark", role: "img", "aria-label": tag, "--hue": hueOf(tag) }, icon("tag")));

/** @param {string[]} [tags] */
const marksWidth = (tags = []) => Math.min(MOST_MARKS, tags.length) * BESIDE.mark;

/** @param {Column} column */
export const describe = (column) => [`${column.name} ${column.type ?? ""}`, column.partition && "a partition column", column.comment, column.tags?.join(", ")].filter(Boolean).join("\n");

/** What a card says beside its database. @param {Card} card */
function noteOn({ kind, catalog, database, open, place }) {
  if (kind === "external") return `in ${catalog}`;
  if (kind !== "table") return NATURES[kind].note;
  if (!open || !database) return "";
  return place ? "partly known" : "no DDL";
}

/** A text that is never cut short, but takes as many lines as it needs. */
class Label {
  /** @type {string[]} */
  lines = [];

  /** @param {string} text @param {string} font @param {number} beside */
  constructor(text, font, beside) {
    this.text = text;
    this.font = font;
    this.beside = beside;
  }

  get width() {
    return Math.ceil(widthOf(this.text, this.font)) + this.beside;
  }

  get height() {
    return this.lines.length * LINE;
  }

  /** @param {number} cardWidth */
  fit(cardWidth) {
    this.lines = this.text ? linesOf(this.text, this.font, cardWidth - this.beside) : [];
  }

  /** @param {string} className */
  render(className) {
    return h("span", className, this.lines.map((line) => h("span", "line", line)));
  }
}

/** @typedef {{ ref: Ref, column?: Column, label: Label }} Row One without a column stands for the table's rows. */

/** The cards of a diagram have one width, which suits its longest name within reason. @param {CardView[]} cards */
export function fitCards(cards) {
  const width = Math.min(MOST_WIDTH, Math.max(LEAST_WIDTH, ...cards.map((card) => card.wantedWidth)));
  for (const card of cards) card.fit(width);
}

export class CardView {
  width = 0;
  height = 0;
  /** @type {Row[]} */
  #rows = [];
  #hidden;
  #hiddenOnPath;
  #card;
  #scene;
  #tags;
  #database;
  #title;

  /**
   * @param {Card} card
   * @param {Scene} scene
   * @param {Ref[]} needed What edges touch, or the path holds.
   */
  constructor(card, scene, needed) {
    this.name = card.name;
    this.#card = card;
    this.#scene = scene;
    const refs = Map.groupBy(needed, (ref) => ref.column ?? "");
    const known = new Set(card.columns.map((column) => column.name));
    /** @type {Column[]} */
    const columns = [...card.columns, ...[...refs.keys()].filter((name) => name && !known.has(name)).map((name) => ({ name }))];
    const share = Math.max(LEAST_LIT, Math.min(MOST_LIT, Math.floor(PATH_ROWS / scene.pathTables)));
    const shown = new Set([...refs.keys()].filter(Boolean).slice(0, scene.complete ? undefined : share));
    const wanted = scene.rowsFor(card, needed.length > 0);
    for (const column of columns) if (shown.size < wanted || (wanted > 0 && columns.length === wanted + 1)) shown.add(column.name);
    for (const column of columns.filter(({ name }) => shown.has(name))) {
      const ref = { table: card.name, column: column.name };
      this.#rows.push({ ref, column, label: new Label(column.name, FONTS.column, BESIDE.row + marksWidth(column.tags)) });
      const keys = [...new Set(refs.get(column.name)?.map(({ key }) => key ?? ""))].filter(Boolean).slice(0, MOST_LIT).sort();
      for (const key of keys) this.#rows.push({ ref: { ...ref, key }, column, label: new Label(key, FONTS.key, BESIDE.key) });
    }
    if (refs.has("")) this.#rows.push({ ref: { table: card.name }, label: new Label("which rows, in what order", FONTS.column, BESIDE.row) });
    this.#hidden = this.#rows.length > 0 ? columns.length - shown.size : 0;
    this.#hiddenOnPath = [...refs.keys()].filter((name) => name && !shown.has(name)).length;
    this.#tags = this.#rows.length > 0 ? card.tags : [...new Set([card, ...card.columns].flatMap((each) => each.tags ?? []))];

    const beside = BESIDE.head + marksWidth(this.#tags);
    this.#database = new Label([card.database, noteOn(card)].filter(Boolean).join(" · "), FONTS.database, beside);
    this.#title = new Label(card.database ? card.name.slice(card.database.length + 1) : card.name, FONTS.table, beside);
  }

  get #labels() {
    return [this.#database, this.#title, ...this.#rows.map((row) => row.label)];
  }

  get wantedWidth() {
    return Math.max(...this.#labels.map((label) => label.width));
  }

  get #headHeight() {
    return this.#database.height + this.#title.height + 2 * HEAD_PADDING;
  }

  /** Where the row at an index starts, or else the foot. @param {number} index */
  #topOf(index) {
    return this.#rows.slice(0, index).reduce((top, row) => top + row.label.height + 2 * ROW_PADDING, this.#headHeight + ROWS_PADDING);
  }

  /** @param {number} width */
  fit(width) {
    for (const label of this.#labels) label.fit(width);
    this.width = width;
    this.height = this.#rows.length > 0 ? this.#topOf(this.#rows.length) + Math.sign(this.#hidden) * ROW + ROWS_PADDING : this.#headHeight;
  }

  /** The height, within the card, at which an edge meets a row, or a link the head. @param {Ref} [ref] */
  anchor(ref) {
    if (!ref) return this.#headHeight / 2;
    const rows = this.#rows;
    const exact = rows.findIndex((row) => row.ref.column === ref.column && row.ref.key === ref.key);
    const near = exact >= 0 ? exact : rows.findIndex((row) => row.ref.column === ref.column);
    return this.#topOf(near >= 0 ? near : rows.length) + ROW / 2;
  }

  /** @param {Box} box @param {Actions} actions @param {Set<string>} lit The names on the path, with its tables. */
  render(box, actions, lit) {
    const [card, scene] = [this.#card, this.#scene];
    const inspect = () => actions.table?.(card.name);
    const offPath = scene.column && scene.pathKnown && !lit.has(card.name);
    const about = [
      card.name, card.view && "a view", NATURES[card.kind].meaning || (card.open && "no DDL lists all of its columns"),
      card.comment, card.owner && `owned by ${card.owner}`, this.#tags?.join(", "),
    ];
    const head = h("button", { class: "head", "data-key": `table ${card.name}`, title: about.filter(Boolean).join("\n"), onclick: inspect, ondblclick: () => actions.centre?.(card.name) },
      iconOf(card), h("span", "label", this.#database.render("database"), this.#title.render("text")), tagMarks(this.#tags));
    const rest = this.#hidden > 0 && h("button", { class: classes("row rest", this.#hiddenOnPath > 0 && "lit"), tabindex: -1, disabled: !actions.table, "data-key": `rest ${card.name}`, onclick: inspect },
      this.#hiddenOnPath > 0 ? `${number(this.#hidden)} more, ${number(this.#hiddenOnPath)} on the path` : count(this.#hidden, "more column"));
    return h("section", {
      class: classes("card", card.name === scene.centre && "centre", offPath && "dim", card.open && card.kind !== "consumer" && "open"),
      "aria-label": card.name, "data-table": card.name, "data-kind": card.kind,
      "--card-width": `${box.width}px`, "--x": `${box.x}px`, "--y": `${box.y}px`, "--hue": hueOf(`${card.database}.`),
    },
    head,
    this.#rows.length > 0 && h("div", "rows", this.#rows.map((row) => this.#row(row, actions, lit)), rest),
    this.#expander("up", card.more_upstream, actions), this.#expander("down", card.more_downstream, actions));
  }

  /** @param {Row} row @param {Actions} actions @param {Set<string>} lit */
  #row({ ref, column, label }, actions, lit) {
    if (!column) return h("div", "row of-rows", label.render("text"));
    const name = nameOf(ref);
    const chosen = this.#scene.column !== null && nameOf(this.#scene.column) === name;
    const type = column.partition ? "partition" : (column.type?.replace(/[<(].*/s, "") ?? "");
    const typeFits = label.width + widthOf(type, FONTS.key) <= this.width;
    return h("button", {
      class: classes("row", ref.key && "key", this.#scene.column && (lit.has(name) ? "lit" : this.#scene.pathKnown && "dim")), tabindex: -1, title: ref.key ? name : describe(column),
      "aria-pressed": String(chosen), "data-name": name, "data-key": `column ${name}`, onclick: () => actions.column(chosen ? null : ref),
    }, label.render("text"), !ref.key && [tagMarks(column.tags), typeFits && h("span", "type", type)]);
  }

  /** @param {"up" | "down"} way @param {number} more @param {Actions} actions */
  #expander(way, more, actions) {
    const label = `Expand: ${this.name} has ${count(more, "more table")} ${way}stream`;
    return more > 0 && h("button", {
      class: `expand ${way}`, title: label, "aria-label": label, onclick: () => actions.expand?.(this.name, way),
      "data-key": `table ${this.name}`, // it may be gone after the click, and the head then takes the focus
    }, `+${number(more)}`);
  }
}
