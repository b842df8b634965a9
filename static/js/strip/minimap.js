// @ts-nocheck
import { formatPeriod } from "../time.js";
import { fillRuns } from "./bars.js";
import { clearedContext } from "./canvas.js";

/** The whole recording, with a window that can be dragged over it. */
export class Minimap {
  #dragOffset;

  constructor(element, caption, view, onPan) {
    Object.assign(this, { element, caption, view, onPan });
    element.addEventListener("pointerdown", (event) => this.#onPointerDown(event));
    element.addEventListener("pointermove", (event) => {
      if (element.hasPointerCapture(event.pointerId)) onPan(this.#timeAt(event) - this.#dragOffset);
    });
    // Capture, to get the arrow keys before the page's own shortcuts do.
    window.addEventListener("keydown", (event) => event.target === element && this.#onKey(event), { capture: true });
  }

  paint(rows, palette, height) {
    const { width, duration } = this.view;
    const context = clearedContext(this.element.querySelector("canvas"), width, height);
    const rowHeight = Math.min(3, (height - 2) / rows.length);
    context.globalAlpha = 0.7;
    rows.forEach(({ hue, bars }, index) => {
      context.fillStyle = palette[hue ?? "edge"];
      fillRuns(context, bars.all, 0, width / duration, height / 2 + (index - rows.length / 2) * rowHeight, rowHeight);
    });
  }

  showWindow() {
    const { start, end, length, duration } = this.view;
    const { style } = this.element.querySelector(".strip-window");
    style.left = `min(${(100 * start) / (duration || 1)}%, 100% - 6px)`;
    style.width = `${(100 * length) / (duration || length)}%`;
    const shown = formatPeriod(start, end);
    this.caption.textContent = shown;
    Object.assign(this.element, {
      ariaValueMax: Math.max(0, duration - length).toFixed(1),
      ariaValueNow: start.toFixed(1),
      ariaValueText: shown,
    });
  }

  #onPointerDown(event) {
    if (event.button) return;
    const { view } = this;
    const time = this.#timeAt(event);
    this.#dragOffset = view.shows(time) ? time - view.start : view.length / 2;
    this.element.setPointerCapture(event.pointerId);
    event.preventDefault(); // or it would take the focus, and the page's keys with it
    this.onPan(time - this.#dragOffset);
  }

  #onKey(event) {
    const { start, length, duration } = this.view;
    const to = {
      ArrowLeft: start - length / 8,
      ArrowRight: start + length / 8,
      PageUp: start - length,
      PageDown: start + length,
      Home: 0,
      End: duration,
    }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    event.stopPropagation();
    this.onPan(to);
  }

  #timeAt({ clientX }) {
    const { left, width } = this.element.getBoundingClientRect();
    return ((clientX - left) / width) * this.view.duration;
  }
}
