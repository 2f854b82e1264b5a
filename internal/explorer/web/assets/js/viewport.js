// A window on a large plane, moved by dragging, the wheel and the keys.
/** @import { Box, Point } from "./types.js" */
import { h, isTyping } from "./dom.js";

const [LEAST_ZOOM, MOST_ZOOM] = [0.1, 2];
/** The margins of a fit. That at the bottom is the element's scroll padding, since a legend may float there. */
const MARGIN = { x: 32, top: 22 };
/** @type {Record<string, [number, number] | undefined>} */
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export class Viewport {
  plane = h("div", "plane");
  element = h("div", { class: "viewport", tabindex: 0, role: "group", "aria-label": "Lineage graph. Arrow keys move it, + and - zoom, and 0 fits it." }, this.plane);
  #x = 0;
  #y = 0;
  #zoom = 1;
  #moved;

  /** @param {() => void} fit @param {() => void} moved */
  constructor(fit, moved) {
    this.#moved = moved;
    const { element } = this;
    new ResizeObserver(moved).observe(element);
    element.addEventListener("pointerdown", (event) => event.button === 0 && this.#drag(event));
    element.addEventListener("wheel", (event) => {
      event.preventDefault();
      const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 24;
      const { left, top } = element.getBoundingClientRect();
      if (event.ctrlKey || event.metaKey) this.zoomBy(1.008 ** -Math.max(-30, Math.min(30, event.deltaY * unit)), { x: event.clientX - left, y: event.clientY - top });
      else this.panBy(-event.deltaX * unit, -event.deltaY * unit);
    }, { passive: false });
    element.addEventListener("keydown", (event) => {
      if (isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
      const arrow = ARROWS[event.key];
      if (arrow && event.target === element) this.panBy(80 * arrow[0], 80 * arrow[1], true);
      else if (event.key === "+" || event.key === "=") this.zoomBy(1.25);
      else if (event.key === "-") this.zoomBy(0.8);
      else if (event.key === "0") fit();
      else return;
      event.preventDefault();
    });
    element.addEventListener("focusin", ({ target }) => {
      if (target instanceof HTMLElement && target !== element && target.matches(":focus-visible")) this.#bringIn(target);
    });
  }

  /** @param {number} x @param {number} y @param {number} zoom @param {boolean} glide */
  #place(x, y, zoom, glide) {
    [this.#x, this.#y, this.#zoom] = [x, y, zoom];
    this.plane.classList.toggle("gliding", glide);
    this.plane.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px) scale(${zoom})`;
    if (!glide) this.plane.getBoundingClientRect(); // so that a glide which follows starts from here
    this.#moved();
  }

  /** @param {PointerEvent} down */
  #drag(down) {
    const from = { x: this.#x, y: this.#y };
    const ended = new AbortController();
    addEventListener("pointermove", (move) => {
      const [dx, dy] = [move.clientX - down.clientX, move.clientY - down.clientY];
      // Once the pointer is captured, the click that ends the drag chooses nothing.
      if (Math.hypot(dx, dy) > 4) this.element.setPointerCapture(down.pointerId);
      if (this.element.hasPointerCapture(down.pointerId)) this.#place(from.x + dx, from.y + dy, this.#zoom, false);
    }, { signal: ended.signal });
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => ended.abort(), { signal: ended.signal });
  }

  /** @param {HTMLElement} target */
  #bringIn(target) {
    const [at, plane] = [target.getBoundingClientRect(), this.plane.getBoundingClientRect()];
    const zoom = plane.width / this.plane.offsetWidth; // as it is on the screen, which may be in mid-glide
    this.reveal({ x: (at.x - plane.x) / zoom, y: (at.y - plane.y) / zoom, width: at.width / zoom, height: at.height / zoom });
  }

  /** @param {number} dx @param {number} dy */
  panBy(dx, dy, glide = false) {
    this.#place(this.#x + dx, this.#y + dy, this.#zoom, glide);
  }

  /** Keeps on the same spot of the screen what has moved on the plane. @param {Point} before @param {Point} after */
  hold(before, after) {
    this.panBy((before.x - after.x) * this.#zoom, (before.y - after.y) * this.#zoom);
  }

  /** @param {number} factor @param {Point} [around] */
  zoomBy(factor, around) {
    const { x, y } = around ?? { x: this.element.clientWidth / 2, y: this.element.clientHeight / 2 };
    const zoom = Math.max(LEAST_ZOOM, Math.min(MOST_ZOOM, this.#zoom * factor));
    this.#place(x - ((x - this.#x) * zoom) / this.#zoom, y - ((y - this.#y) * zoom) / this.#zoom, zoom, !around);
  }

  get #room() {
    const bottom = parseFloat(getComputedStyle(this.element).scrollPaddingBottom) || 0;
    return { width: this.element.clientWidth - 2 * MARGIN.x, height: this.element.clientHeight - MARGIN.top - bottom };
  }

  /** Moves as little as it takes to show a box, or its top left. @param {Box} box */
  reveal(box, glide = true) {
    const [room, zoom] = [this.#room, this.#zoom];
    const x = Math.max(MARGIN.x - box.x * zoom, Math.min(this.#x, MARGIN.x + room.width - (box.x + box.width) * zoom));
    const y = Math.max(MARGIN.top - box.y * zoom, Math.min(this.#y, MARGIN.top + room.height - (box.y + box.height) * zoom));
    this.#place(x, y, zoom, glide);
  }

  /** Whether the middle of a box's top is in view. @param {Box} box */
  shows(box) {
    const [x, y] = [this.#x + (box.x + box.width / 2) * this.#zoom, this.#y + box.y * this.#zoom];
    return x >= 0 && x <= this.element.clientWidth && y + box.height * this.#zoom >= 0 && y <= this.element.clientHeight;
  }

  /**
   * Centres a box, at the zoom that fits it or the least that is allowed. Where it does not fit then,
   * the focus is as near the middle as it can be without leaving one side of the view empty.
   * @param {Box} box
   * @param {boolean} glide
   */
  fit(box, glide, least = LEAST_ZOOM, focus = box) {
    const room = this.#room;
    const zoom = Math.max(least, Math.min(1, room.width / box.width, room.height / box.height));
    /** @param {"x" | "y"} axis @param {"width" | "height"} size */
    const offset = (axis, size) => {
      const half = room[size] / zoom / 2;
      const wanted = focus[axis] + focus[size] / 2;
      const middle = box[size] <= 2 * half ? box[axis] + box[size] / 2 : Math.max(box[axis] + half, Math.min(box[axis] + box[size] - half, wanted));
      return (half - middle) * zoom;
    };
    this.#place(MARGIN.x + offset("x", "width"), MARGIN.top + offset("y", "height"), zoom, glide);
  }
}
