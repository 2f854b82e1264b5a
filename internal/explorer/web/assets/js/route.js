// A view's URL is #/PAGE?PARAMETERS, which works from a file too and keeps pasted SQL out of any log.
/** @import { Changes } from "./types.js" */

/** The parameters that open a file over any page, each with the value that closes it. */
export const NO_FILE = { file: null, line: null, start: null, end: null, version: null, anchor: null };

/** @param {string} hash */
export function parse(hash) {
  const [, page = "", query = ""] = /^#\/([^?]*)\??(.*)$/s.exec(hash) ?? [];
  return { page, params: new URLSearchParams(query) };
}

export const current = () => parse(location.hash);

/** @param {Changes} changes @param {URLSearchParams} [base] */
export function withParams(changes, base) {
  const params = new URLSearchParams(base);
  for (const [name, value] of Object.entries(changes)) {
    params.delete(name);
    for (const each of [value].flat()) if (each) params.append(name, String(each));
  }
  return params;
}

/** @param {string} page @param {Changes} [changes] @param {URLSearchParams} [base] */
export function href(page, changes = {}, base) {
  const query = withParams(changes, base).toString();
  return `#/${page}${query && "?"}${query}`;
}

/** The URL of this view with some changes, and without the file that is open over it. @param {Changes} changes */
export function here(changes) {
  const { page, params } = current();
  return href(page, { ...NO_FILE, ...changes }, params);
}

/** @param {string} url */
export function go(url) {
  location.hash = url;
}

/** Changes the URL without a step in the history, as typing should. @param {Changes} changes */
export const replace = (changes) => location.replace(here(changes));

/** @param {string} name */
export const graphOf = (name) => href("graph", { name });
