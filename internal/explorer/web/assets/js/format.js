/** @import { Place, Ref } from "./types.js" */

/** @param {number} n */
export const number = (n) => n.toLocaleString("en");

/** @param {number} n @param {string} noun */
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

/** @param {Ref} ref */
export const nameOf = (ref) => ref.table + (ref.column ? `.${ref.column}` : "") + (ref.key ? `:${ref.key}` : "");

/** @param {Place} place */
export const placeName = (place) => `${place.file}:${place.line}`;

/** @param {string} table @returns {[database: string, rest: string]} The database has its dot. */
export function splitName(table) {
  const after = table.indexOf(".") + 1;
  return [table.slice(0, after), table.slice(after)];
}

/** Cuts a name after each run of separators, where a line may break. @param {string} name */
export const pieces = (name) => name.split(/(?<=[_./= ])(?![_./= ])/);

/** Rounds down, so that one failure never shows as 100%. @param {number} part @param {number} whole */
export const percent = (part, whole) => (whole ? `${Math.floor((1000 * part) / whole) / 10}%` : "–");

/** Hues that are easy to tell apart. Red is left to the lit path. */
const HUES = [258, 155, 305, 55, 205, 345, 280, 130, 232, 85];
/** @type {Map<string, number>} */
const hues = new Map();

/** Deals the hues out in turn, so that a project's few databases or tags all differ. @param {string[]} names */
export function dealHues(names) {
  names.forEach((name, i) => hues.set(name, HUES[i % HUES.length]));
}

/** @param {string} name A tag, or a database with its dot. */
export const hueOf = (name) => hues.get(name) ?? HUES[[...name].reduce((sum, character) => sum + character.charCodeAt(0), 0) % HUES.length];

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {number} n */
export function bytes(n) {
  const units = ["B", "kB", "MB", "GB", "TB", "PB", "EB"];
  const power = Math.max(0, Math.floor(Math.log10(n) / 3));
  return `${(n / 1000 ** power).toFixed(power && 1)} ${units[power]}`;
}
