// @ts-nocheck
import { Bars } from "../strip/bars.js";
import { clearedContext, onScreenChange, paletteOf } from "../strip/canvas.js";
import { Painter } from "../strip/painter.js";
import { Viewport } from "../strip/viewport.js";
import { byId, setRowCount } from "../ui.js";
import { optionName } from "./options.js";
import { parsePeriod, periodLabel, periodsOf } from "./periods.js";

const RULER = { top: 0, height: 18 };
const THUMBNAIL_LANE = { top: 18, height: 33, bars: new Bars() };
const DRAG_THRESHOLD = 3; // pixels
const FINE_DRAG_SCALE = 0.1; // seconds per pixel, with Shift

/** The whole recording, with a bar for each timed option. It reports gestures, and shows what it is given. */
export class OptionStrip {
  #element = byId("strip");
  #canvas = this.#element.querySelector("canvas");
  #bars = this.#element.querySelector(".strip-bars");
  #view = new Viewport(() => {});
  #periods;
  #movable;
  #blanked;
  #press;
  #painted;
  #size;

  constructor(pictures, optionEditor) {
    Object.assign(this, { pictures, optionEditor });
    const element = this.#element;
    element.addEventListener("pointerdown", (event) => this.#onPointerDown(event));
    element.addEventListener("pointermove", (event) => this.#drag(event));
    element.addEventListener("lostpointercapture", () => this.#onPointerUp());
    this.#bars.addEventListener("focusin", ({ target }) => optionEditor.choose(this.#indexOf(target)));
    new ResizeObserver(([{ contentRect }]) => {
      if (contentRect.width) this.#size = contentRect;
      this.#paint();
    }).observe(element);
    onScreenChange(() => this.#paint({ force: true }));
  }

  show(card, chosen) {
    const periods = periodsOf(card.options);
    [this.#periods, this.#movable, this.#element.hidden] = [periods, !card.hidden, !periods];
    if (!periods) return;
    this.#blanked = card.blanked ?? [];
    const [{ duration, intro }, asked] = [card.recording, parsePeriod(card.currentPoint)];
    const latest = Math.max(asked?.end ?? 0, ...periods.map(({ end }) => end));
    if (!this.#press) this.#view.duration = Math.max(duration || latest * 1.2, latest, 1);
    this.#shade("intro", intro > 0 && { start: 0, end: intro });
    this.#shade("future", asked && { start: asked.start, end: this.#view.duration });
    const bars = setRowCount(this.#bars, "bar", periods.length);
    for (const [index, period] of periods.entries()) {
      const bar = bars[index];
      this.#place(bar, period);
      bar.classList.toggle("answer", !card.hidden && !index);
      bar.classList.toggle("chosen", index === chosen);
      bar.textContent = index + 1;
      Object.assign(bar, {
        ariaLabel: `${optionName(card, index)} on the timeline`,
        ariaValueText: periodLabel(period),
      });
      Object.assign(bar, { ariaValueNow: period.start, ariaValueMax: this.#view.duration, ariaReadOnly: card.hidden });
    }
    this.#paint();
  }

  setTime(time) {
    if (this.#periods) this.#element.querySelector(".strip-playhead").style.left = this.#percent(time);
  }

  #percent(seconds) {
    return `${100 * Math.min(1, seconds / this.#view.duration)}%`;
  }

  #place(element, { start, end }) {
    Object.assign(element.style, { left: this.#percent(start), width: this.#percent(Math.max(0, end - start)) });
  }

  #shade(name, period) {
    const shade = this.#element.querySelector(`[data-shade=${name}]`);
    shade.hidden = !period;
    if (period) this.#place(shade, period);
  }

  #paint({ force = false } = {}) {
    if (force) this.#painted = undefined;
    if (!this.#periods || !this.#size) return;
    const [view, { thumbnails }, { width, height }] = [this.#view, this.pictures, this.#size];
    view.width = width;
    view.zoom(0, 0);
    const painting = [view.duration, view.width, thumbnails, JSON.stringify(this.#blanked)];
    if (this.#painted?.every((each, index) => each === painting[index])) return;
    this.#painted = painting;
    const context = clearedContext(this.#canvas, view.width, height);
    const painter = new Painter(context, view, paletteOf(this.#canvas), height);
    painter.ruler(RULER);
    painter.scenes(THUMBNAIL_LANE, thumbnails);
    context.fillStyle = "#000";
    for (const { start, end } of this.#blanked) {
      context.fillRect(start * view.scale, THUMBNAIL_LANE.top, (end - start) * view.scale, THUMBNAIL_LANE.height);
    }
  }

  #indexOf(bar) {
    return [...this.#bars.children].indexOf(bar);
  }

  #onPointerDown(event) {
    if (event.button) return;
    const index = this.#indexOf(event.target);
    this.#element.setPointerCapture(event.pointerId);
    this.#press = { index, x: event.clientX, start: this.#periods[index]?.start };
    if (index < 0) this.#drag(event);
  }

  #drag({ clientX, shiftKey }) {
    const [press, view] = [this.#press, this.#view];
    if (!press) return;
    if (press.index < 0) return this.optionEditor.seek(view.time(clientX - this.#element.getBoundingClientRect().left));
    if (!this.#movable || (!press.dragged && Math.abs(clientX - press.x) < DRAG_THRESHOLD)) return;
    press.start += (clientX - press.x) * Math.min(shiftKey ? FINE_DRAG_SCALE : Infinity, 1 / view.scale);
    Object.assign(press, { x: clientX, dragged: true });
    this.optionEditor.move(press.index, press.start);
  }

  #onPointerUp() {
    const { index, dragged } = this.#press;
    this.#press = undefined;
    if (dragged) this.optionEditor.drop();
    else if (index >= 0) this.optionEditor.play(index);
  }
}
