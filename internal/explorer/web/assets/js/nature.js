// What a name in the graph may stand for, beside a table.
/** @import { Nature } from "./types.js" */
import { icon } from "./dom.js";

/** @type {Record<Nature, { plural: string, note: string, meaning: string }>} */
export const NATURES = {
  table: { plural: "Tables", note: "", meaning: "" },
  consumer: { plural: "Consumers", note: "a reader", meaning: "a reader outside the repository" },
  path: { plural: "Paths", note: "a path", meaning: "the files at a path" },
  external: { plural: "External", note: "", meaning: "a table of another system" },
  vague: { plural: "Vague", note: "vague", meaning: "its name holds a variable, so it may be any table that fits" },
};

/** @param {{ kind: Nature, view?: boolean }} table */
export const iconOf = ({ kind, view }) => icon(kind === "table" && view ? "view" : kind);
