import { clamp } from "../time.js";

const MAX_SCALE = 8;
const DRAG_THRESHOLD = 4; // pixels
const WHEEL_LINE_HEIGHT = 16; // pixels
const WHEEL_RATE = 0.002;
const PINCH_RATE = 0.01; // a touchpad's pinch arrives as a wheel with Ctrl

/** Zooms and pans the video in a frame. Places are fractions of the frame, so they outlast a change of its size. */
export class Zoom {
  scale = 1;
  /** Whether the last press moved the picture, and so was not a click. */
  dragged = false;
  #left = 0;
  #top = 0;
  /** @type {Map<number, PointerEvent>} */
  #pointers = new Map();

  /**
   * @param {HTMLElement} frame
   * @param {() => void} onChange
   */
  constructor(frame, onChange) {
    this.frame = frame;
    this.onChange = onChange;
    frame.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
    frame.addEventListener("pointerdown", (event) => this.#onPointerDown(event));
    frame.addEventListener("pointermove", (event) => this.#onPointerMove(event));
    frame.addEventListener("lostpointercapture", ({ pointerId }) => this.#pointers.delete(pointerId));
  }

  /** @param {number} factor */
  zoom(factor, { x, y } = { x: 0.5, y: 0.5 }) {
    const scale = clamp(this.scale * factor, 1, MAX_SCALE);
    const shrink = 1 - scale / this.scale;
    this.scale = scale;
    this.pan((x - this.#left) * shrink, (y - this.#top) * shrink);
  }

  /**
   * @param {number} right
   * @param {number} down
   */
  pan(right, down) {
    this.#left = clamp(this.#left + right, 1 - this.scale, 0);
    this.#top = clamp(this.#top + down, 1 - this.scale, 0);
    this.frame.style.setProperty("--zoom", `translate(${100 * this.#left}%, ${100 * this.#top}%) scale(${this.scale})`);
    this.frame.classList.toggle("zoomed", this.scale > 1);
    this.onChange();
  }

  reset() {
    this.zoom(0);
  }

  /** @param {MouseEvent} event */
  #placeOf({ clientX, clientY }) {
    const { left, top, width, height } = this.frame.getBoundingClientRect();
    return { x: (clientX - left) / width, y: (clientY - top) / height };
  }

  /** @param {WheelEvent} event */
  #onWheel(event) {
    const pixels = event.deltaY * (event.deltaMode ? WHEEL_LINE_HEIGHT : 1);
    if (this.scale === 1 && pixels >= 0 && !event.ctrlKey) return; // the page may scroll instead
    event.preventDefault();
    this.zoom(Math.exp(-pixels * (event.ctrlKey ? PINCH_RATE : WHEEL_RATE)), this.#placeOf(event));
  }

  /** @param {PointerEvent} event */
  #onPointerDown(event) {
    if (event.button) return;
    this.frame.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, event);
    this.dragged = this.#pointers.size > 1;
  }

  /** @param {PointerEvent} event */
  #onPointerMove(event) {
    const last = this.#pointers.get(event.pointerId);
    if (!last || (!this.dragged && distance(event, last) < DRAG_THRESHOLD)) return;
    this.dragged = true;
    this.#pointers.set(event.pointerId, event);
    const other = [...this.#pointers.values()].find((each) => each !== event);
    const [from, to] = [this.#placeOf(last), this.#placeOf(event)];
    if (other) this.zoom(distance(event, other) / (distance(last, other) || 1), this.#placeOf(other));
    else this.pan(to.x - from.x, to.y - from.y);
  }
}

/** @type {(one: MouseEvent, other: MouseEvent) => number} */
const distance = (one, other) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);
