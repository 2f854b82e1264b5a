// Elements are made only here, and strings only ever become text nodes.
/** @import { Attributes, Child } from "./types.js" */

/**
 * Replaces an element's children.
 * @template {Element} E
 * @param {E} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  const nodes = document.createDocumentFragment();
  /** @param {Child} child */
  const add = (child) => {
    if (Array.isArray(child)) child.forEach(add);
    else if (child instanceof Node) nodes.append(child);
    else if (child || child === 0) nodes.append(String(child));
  };
  add(children);
  element.replaceChildren(nodes);
  return element;
}

/**
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {Attributes} attributes A function is a listener, and a name that starts with -- a CSS variable.
 * @param {Child[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value === null || value === undefined) continue;
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  return fill(element, children);
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes | string} attributes A string is the class.
 * @param {Child[]} children
 */
export function h(tag, attributes, ...children) {
  return build(document.createElement(tag), typeof attributes === "string" ? { class: attributes || null } : attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {(string | false | null | undefined)[]} names */
export const classes = (...names) => names.filter(Boolean).join(" ");

/**
 * Runs something that rebuilds elements, and gives the focus back to the one with the same data-key.
 * @param {() => void} rebuild
 */
export function keepingFocus(rebuild) {
  const before = document.activeElement;
  const key = before instanceof HTMLElement ? before.dataset.key : undefined;
  rebuild();
  if (key === undefined || before?.isConnected) return;
  const after = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (after instanceof HTMLElement) after.focus({ preventScroll: true });
}

/** @param {Event} event */
export const isTyping = (event) => event.target instanceof Element && event.target.matches("input, textarea, select");

const ICONS = {
  alert: "M8 2.2 14.4 13.4H1.6zM8 6.5v3.2M8 11.5v.1",
  arrow: "M2.5 8h11M9.5 4l4 4-4 4",
  check: "M3 8.5l3.3 3.3L13 4.7",
  close: "M4 4l8 8M12 4l-8 8",
  column: "M5.5 2.5h5v11h-5zM5.5 6h5M2.5 4v8M13.5 4v8",
  consumer: "M2 3h12v8H2zM5.5 13.5h5M5 8.5V7.5M8 8.5v-3M11 8.5v-2",
  copy: "M5.5 5.5h8v8h-8zM2.5 10.5v-8h8",
  database: "M3 4c0-2.4 10-2.4 10 0S3 6.4 3 4v8c0 2.4 10 2.4 10 0V4M3 8c0 2.4 10 2.4 10 0",
  external: "M7 3H2.5v10.5H13V9M9.5 2.5h4v4M13.5 2.5 7.5 8.5",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  info: "M8 1.8a6.2 6.2 0 1 0 0 12.4A6.2 6.2 0 0 0 8 1.8zM8 7.5V11M8 5.1v.1",
  key: "M6 2.5C3 2.5 5.5 8 2.5 8c3 0 .5 5.5 3.5 5.5M10 2.5c3 0 .5 5.5 3.5 5.5-3 0-.5 5.5-3.5 5.5",
  minus: "M3.5 8h9",
  path: "M2 3.5h4.5L8 5.5h6V13H2z",
  plus: "M3.5 8h9M8 3.5v9",
  search: "M7 2.3a4.7 4.7 0 1 0 0 9.4 4.7 4.7 0 0 0 0-9.4zM10.5 10.5 14 14",
  table: "M2.5 3h11v10h-11zM2.5 6.5h11M6.5 6.5V13",
  tag: "M2.5 2.5h5.2l6 6-5.2 5.2-6-6zM5.5 5.5v.1",
  theme: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM8 2v12M8 5h4.5M8 8h6M8 11h4.5",
  vague: "M2.5 3h11v10h-11zM6.3 6.6c0-2 3.4-2 3.4 0C9.7 7.8 8 7.6 8 9M8 11v.1",
  view: "M1.5 8C4 3 12 3 14.5 8 12 13 4 13 1.5 8zM8 6.3a1.7 1.7 0 1 0 0 3.4 1.7 1.7 0 0 0 0-3.4z",
};

/** @param {keyof typeof ICONS} name */
export const icon = (name) => svg("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));
