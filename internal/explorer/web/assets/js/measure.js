// Measures and breaks the names on cards, whose sizes the layout needs before anything is drawn.
import { pieces } from "./format.js";

/** diagram.css has the same fonts. */
export const FONTS = {
  table: "600 13px Inter",
  database: "400 12.5px Inter",
  column: "550 12.5px Inter",
  key: '400 12.5px "JetBrains Mono"',
};

const canvas = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
canvas.textRendering = "geometricPrecision";

/** Text is measured in another font until these have come. */
export const fontsLoaded = Promise.allSettled(Object.values(FONTS).map((font) => document.fonts.load(font)));

/** @param {string} text @param {string} font */
export function widthOf(text, font) {
  canvas.font = `${font}, system-ui, sans-serif`;
  return canvas.measureText(text).width;
}

/**
 * Breaks a name into lines that fit: after its separators or, where a word is too long, anywhere.
 * @param {string} name
 * @param {string} font
 * @param {number} room
 */
export function linesOf(name, font, room) {
  if (widthOf(name, font) <= room) return [name];
  const lines = [""];
  for (const piece of pieces(name).flatMap((word) => (widthOf(word, font) > room ? [...word] : word))) {
    const last = lines.length - 1;
    if (lines[last] && widthOf(lines[last] + piece, font) > room) lines.push(piece);
    else lines[last] += piece;
  }
  return lines;
}
