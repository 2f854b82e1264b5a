// A table as a card: which of its columns get a row, and where each row is.
/** @import { Box, Card, Column, Ref } from "./types.js" */
/** @import { Actions, Scene } from "./diagram.js" */
import { classes, h, icon } from "./dom.js";
import { count, hueOf, nameOf, number, splitName } from "./format.js";
import { qualified } from "./widgets.js";

// diagram.css has the same heights.
const [HEAD, ROW, PADDING] = [34, 22, 4];
/** The cards on a path share PATH_ROWS rows, and each has between these bounds. Edges to its other columns end at its foot. */
const [PATH_ROWS, LEAST_LIT, MOST_LIT] = [84, 2, 14];

/** @param {string[]} [tags] */
export const tagMarks = (tags) => tags?.slice(0, 3).map((tag) => h("span", { class: "tag-mark", role: "img", "aria-label": tag, "--hue": hueOf(tag) }, icon("tag")));

/** @param {Column} column */
export const describe = (column) => [`${column.name} ${column.type ?? ""}`, column.partition && "a partition column", column.comment, column.tags?.join(", ")].filter(Boolean).join("\n");

/** The cards of a diagram have one width, which suits its longest name within reason. @param {Card[]} cards */
export const widthFor = (cards) => Math.min(320, Math.max(212, ...cards.map((card) => 50 + 7 * card.name.length)));

export class CardView {
  /** A row without a column stands for the table's rows. @type {{ ref: Ref, column?: Column }[]} */
  #rows = [];
  #hidden;
  #hiddenOnPath;
  #card;
  #scene;

  /**
   * @param {Card} card
   * @param {Scene} scene
   * @param {Ref[]} needed What edges touch, or the path holds.
   * @param {number} width
   */
  constructor(card, scene, needed, width) {
    this.width = width;
    this.name = card.name;
    this.#card = card;
    this.#scene = scene;
    const refs = Map.groupBy(needed, (ref) => ref.column ?? "");
    const known = new Set(card.columns.map((column) => column.name));
    const columns = [...card.columns, ...[...refs.keys()].filter((name) => name && !known.has(name)).map((name) => ({ name }))];
    const share = Math.max(LEAST_LIT, Math.min(MOST_LIT, Math.floor(PATH_ROWS / new Set(scene.path.map((ref) => ref.table)).size)));
    const shown = new Set([...refs.keys()].filter(Boolean).slice(0, scene.complete ? undefined : share));
    const wanted = scene.rowsFor(card, needed.length > 0);
    for (const column of columns) if (shown.size < wanted || (wanted > 0 && columns.length === wanted + 1)) shown.add(column.name);
    for (const column of columns.filter(({ name }) => shown.has(name))) {
      const keys = [...new Set(refs.get(column.name)?.map((ref) => ref.key ?? ""))].filter(Boolean).sort().slice(0, MOST_LIT);
      for (const key of [undefined, ...keys]) this.#rows.push({ ref: { table: card.name, column: column.name, key }, column });
    }
    if (refs.has("")) this.#rows.push({ ref: { table: card.name } });
    this.#hidden = this.#rows.length > 0 ? columns.length - shown.size : 0;
    this.#hiddenOnPath = [...refs.keys()].filter((name) => name && !shown.has(name)).length;
    const lines = this.#rows.length + Math.sign(this.#hidden);
    this.height = HEAD + (lines && lines * ROW + 2 * PADDING);
  }

  /** The height, within the card, at which an edge meets a row, or a link the head. @param {Ref} [ref] */
  anchor(ref) {
    if (!ref) return HEAD / 2;
    const rows = this.#rows;
    const exact = rows.findIndex((row) => row.ref.column === ref.column && row.ref.key === ref.key);
    const near = exact >= 0 ? exact : rows.findIndex((row) => row.ref.column === ref.column);
    return HEAD + PADDING + ((near >= 0 ? near : rows.length) + 0.5) * ROW;
  }

  /** @param {Box} box @param {Actions} actions @param {Set<string>} lit The names on the path, with its tables. */
  render(box, actions, lit) {
    const [card, scene] = [this.#card, this.#scene];
    const inspect = () => actions.table?.(card.name);
    const tags = this.#rows.length > 0 ? card.tags : [...new Set([card, ...card.columns].flatMap((each) => each.tags ?? []))];
    return h("section", {
      class: classes("card", card.name === scene.centre && "centre", scene.column && !lit.has(card.name) && "dim", card.open && "open"),
      "aria-label": card.name, "data-table": card.name, "--card-width": `${box.width}px`, "--x": `${box.x}px`, "--y": `${box.y}px`, "--hue": hueOf(splitName(card.name)[0]),
    },
    h("button", {
      class: "head", "data-key": `table ${card.name}`, onclick: inspect, ondblclick: () => actions.centre?.(card.name),
      title: [card.name, card.view && "a view", card.open && "no DDL lists all of its columns", card.comment, card.owner && `owned by ${card.owner}`, tags?.join(", ")].filter(Boolean).join("\n"),
    }, icon(card.view ? "view" : "table"), h("span", "text", qualified(card.name)), tagMarks(tags), card.open && h("span", "type", "no DDL")),
    this.#rows.length > 0 && h("div", "rows",
      this.#rows.map((row) => this.#row(row.ref, row.column, actions, lit)),
      this.#hidden > 0 && h("button", { class: classes("row rest", this.#hiddenOnPath > 0 && "lit"), tabindex: -1, disabled: !actions.table, "data-key": `rest ${card.name}`, onclick: inspect },
        this.#hiddenOnPath > 0 ? `${number(this.#hidden)} more, ${number(this.#hiddenOnPath)} on the path` : count(this.#hidden, "more column"))),
    this.#expander("up", card.more_upstream, actions), this.#expander("down", card.more_downstream, actions));
  }

  /** @param {Ref} ref @param {Column | undefined} column @param {Actions} actions @param {Set<string>} lit */
  #row(ref, column, actions, lit) {
    if (!column) return h("div", "row of-rows", "which rows, in what order");
    const name = nameOf(ref);
    const chosen = this.#scene.column !== null && nameOf(this.#scene.column) === name;
    return h("button", {
      class: classes("row", ref.key && "key", this.#scene.column && (lit.has(name) ? "lit" : "dim")), tabindex: -1, title: ref.key ? name : describe(column),
      "aria-pressed": String(chosen), "data-name": name, "data-key": `column ${name}`, onclick: () => actions.column(chosen ? null : ref),
    }, h("span", "text", ref.key ?? column.name), !ref.key && [tagMarks(column.tags), h("span", "type", column.partition ? "partition" : column.type?.replace(/[<(].*/s, ""))]);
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
