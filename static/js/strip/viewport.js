// @ts-nocheck
import { clamp } from "../time.js";

const MIN_SECONDS = 4;
const INITIAL_SECONDS = 300;
const MARGIN = 0.08;

/** The part of the recording that is shown, and where its times fall on the screen. */
export class Viewport {
  duration = 0;
  width = 1;
  #start = 0;
  #length = INITIAL_SECONDS;

  constructor(onChange) {
    this.onChange = onChange;
  }

  // Clamped when read, because the duration may arrive after a zoom, or grow.
  get length() {
    return Math.min(this.#length, this.duration || INITIAL_SECONDS);
  }

  get start() {
    return clamp(this.#start, 0, this.duration - this.length);
  }

  get end() {
    return this.start + this.length;
  }

  /** Pixels per second. */
  get scale() {
    return this.width / this.length;
  }

  x(time) {
    return (time - this.start) * this.scale;
  }

  time(x) {
    return clamp(this.start + x / this.scale, 0, this.duration);
  }

  shows(time) {
    return this.start <= time && time <= this.end;
  }

  moveTo(start) {
    this.#start = start;
    this.onChange();
  }

  pageTo(time) {
    this.moveTo(time - this.length * MARGIN);
  }

  /** `time` stays where it is on the screen. */
  zoom(factor, time) {
    const fraction = (time - this.start) / this.length;
    this.#length = Math.max(MIN_SECONDS, this.length / factor);
    this.moveTo(time - fraction * this.length);
  }

  reveal(start, end) {
    if (this.shows(start) && this.shows(end)) return;
    this.#length = Math.max(this.#length, (end - start) * (1 + 2 * MARGIN));
    this.moveTo((start + end - this.length) / 2);
  }
}
