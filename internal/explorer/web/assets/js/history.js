// What each entry of the browser's history remembers beside its URL.

/**
 * @typedef {object} Entry
 * @property {string} id
 * @property {boolean} overPage Whether it opened a file over the entry before it, so that closing the file is a step back.
 */

/** @type {Map<string, number>} */
const scrollTops = new Map();
let shown = "";

/** @returns {Entry | null} */
export const currentEntry = () => history.state;

/**
 * Notes how far the entry that was left was scrolled, and gives the same for the one that is shown now.
 * @param {number} scrollTop
 * @param {boolean} overPage
 * @returns {number | undefined} It is undefined for a new entry.
 */
export function arrive(scrollTop, overPage) {
  scrollTops.set(shown, scrollTop);
  const entry = currentEntry() ?? { id: `${performance.timeOrigin} ${scrollTops.size}`, overPage };
  if (!currentEntry()) history.replaceState(entry, "");
  shown = entry.id;
  return scrollTops.get(shown);
}
