import { Bars } from "../tracks/bars.js";
import { Painter } from "../tracks/painter.js";
import { freshPen, onScreenChange, paletteOf } from "../tracks/surface.js";
import { View } from "../tracks/view.js";
import { byId } from "../ui.js";
import { nameOf } from "./options.js";
import { onTheClock, parse, periodsOf } from "./periods.js";
import { rowsOf } from "./rows.js";

const RULER = { top: 0, height: 18 };
const FILM = { top: 18, height: 33, bars: new Bars() };
const SLOP = 3; // pixels
const FINE = 0.1; // seconds a pixel, with Shift

/** The whole recording, with a bar for each timed option. It reports gestures, and shows what it is given. */
export class Strip {
  #element = byId("strip");
  #canvas = this.#element.querySelector("canvas");
  #bars = this.#element.querySelector(".strip-bars");
  #view = new View(() => {});
  #periods;
  #movable;
  #press;
  #painted;
  #size;

  /** `acts` can `seek`, `choose` and `play` an option, `move` it to a start, and `drop` it there. */
  constructor(pictures, acts) {
    Object.assign(this, { pictures, acts });
    const element = this.#element;
    element.addEventListener("pointerdown", (event) => this.#down(event));
    element.addEventListener("pointermove", (event) => this.#drag(event));
    element.addEventListener("lostpointercapture", () => this.#up());
    this.#bars.addEventListener("focusin", ({ target }) => acts.choose(this.#indexOf(target)));
    new ResizeObserver(([{ contentRect }]) => {
      if (contentRect.width) this.#size = contentRect;
      this.#paint();
    }).observe(element);
    onScreenChange(() => this.#paint({ afresh: true }));
  }

  show(card, chosen) {
    const periods = periodsOf(card.options);
    [this.#periods, this.#movable, this.#element.hidden] = [periods, !card.hidden, !periods];
    if (!periods) return;
    const [{ duration, intro }, asked] = [card.recording, parse(card.currentPoint)];
    const latest = Math.max(asked?.end ?? 0, ...periods.map(({ end }) => end));
    if (!this.#press) this.#view.duration = Math.max(duration || latest * 1.2, latest, 1);
    this.#shade("intro", intro > 0 && { start: 0, end: intro });
    this.#shade("future", asked && { start: asked.start, end: this.#view.duration });
    const bars = rowsOf(this.#bars, "bar", periods.length);
    for (const [index, period] of periods.entries()) {
      const bar = bars[index];
      this.#place(bar, period);
      bar.classList.toggle("answer", !card.hidden && !index);
      bar.classList.toggle("chosen", index === chosen);
      bar.textContent = index + 1;
      Object.assign(bar, { ariaLabel: `${nameOf(card, index)} on the timeline`, ariaValueText: onTheClock(period) });
      Object.assign(bar, { ariaValueNow: period.start, ariaValueMax: this.#view.duration, ariaReadOnly: card.hidden });
    }
    this.#paint();
  }

  setTime(time) {
    if (this.#periods) this.#element.querySelector(".strip-playhead").style.left = this.#share(time);
  }

  #share(seconds) {
    return `${100 * Math.min(1, seconds / this.#view.duration)}%`;
  }

  #place(element, { start, end }) {
    Object.assign(element.style, { left: this.#share(start), width: this.#share(Math.max(0, end - start)) });
  }

  #shade(name, period) {
    const shade = this.#element.querySelector(`[data-shade=${name}]`);
    shade.hidden = !period;
    if (period) this.#place(shade, period);
  }

  #paint({ afresh = false } = {}) {
    if (afresh) this.#painted = undefined;
    if (!this.#periods || !this.#size) return;
    const [view, { thumbnails }, { width, height }] = [this.#view, this.pictures, this.#size];
    view.width = width;
    view.zoom(0, 0);
    const painting = [view.duration, view.width, thumbnails];
    if (this.#painted?.every((each, index) => each === painting[index])) return;
    this.#painted = painting;
    const pen = freshPen(this.#canvas, view.width, height);
    const painter = new Painter(pen, view, paletteOf(this.#canvas), height);
    painter.ruler(RULER);
    painter.scenes(FILM, thumbnails);
  }

  #indexOf(bar) {
    return [...this.#bars.children].indexOf(bar);
  }

  #down(event) {
    if (event.button) return;
    const index = this.#indexOf(event.target);
    this.#element.setPointerCapture(event.pointerId);
    this.#press = { index, x: event.clientX, start: this.#periods[index]?.start };
    if (index < 0) this.#drag(event);
  }

  #drag({ clientX, shiftKey }) {
    const [press, view] = [this.#press, this.#view];
    if (!press) return;
    if (press.index < 0) return this.acts.seek(view.time(clientX - this.#element.getBoundingClientRect().left));
    if (!this.#movable || (!press.dragged && Math.abs(clientX - press.x) < SLOP)) return;
    press.start += (clientX - press.x) * Math.min(shiftKey ? FINE : Infinity, 1 / view.scale);
    Object.assign(press, { x: clientX, dragged: true });
    this.acts.move(press.index, press.start);
  }

  #up() {
    const { index, dragged } = this.#press;
    this.#press = undefined;
    if (dragged) this.acts.drop();
    else if (index >= 0) this.acts.play(index);
  }
}
