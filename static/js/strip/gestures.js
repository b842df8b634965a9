// @ts-nocheck
import { clamp } from "../time.js";

// These four are in pixels.
const DRAG_THRESHOLD = 4;
const HANDLE_WIDTH = 5;
const SNAP_DISTANCE = 6;
const WHEEL_LINE_HEIGHT = 16;

const MIN_DURATION = 0.1;

/**
 * What the pointer does on the lanes. `strip` gives `laneAt(y)`, `chosen()` and `playhead()`, and is told to
 * `seek`, `choose`, `draw`, `resize`, `pan` and `zoom`, and to `show` the `hit` and the `draft`.
 */
export class Gestures {
  /** What is under the pointer: its `lane` and `time`, and perhaps a `bar` and an `edge` of it. */
  hit;
  /** The bar that is being drawn in a `row`, or the new bounds of the one with an `id`. */
  draft;
  #press;

  constructor(stage, view, strip) {
    Object.assign(this, { stage, view, strip });
    stage.addEventListener("pointerdown", (event) => this.#onPointerDown(event));
    stage.addEventListener("pointermove", (event) => this.#onPointerMove(event));
    stage.addEventListener("pointerup", () => this.#onPointerUp());
    stage.addEventListener("pointercancel", () => this.#cancel());
    stage.addEventListener("pointerleave", () => this.#cancel());
    stage.parentElement.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
    window.addEventListener("keydown", (event) => this.#onEscape(event), { capture: true });
  }

  get pressed() {
    return Boolean(this.#press);
  }

  #onPointerDown(event) {
    if (event.button) return;
    this.stage.setPointerCapture(event.pointerId);
    this.#press = this.#hitTest(event);
  }

  #onPointerMove(event) {
    const [press, hit] = [this.#press, this.#hitTest(event)];
    this.hit = hit;
    if (!press) {
      const drawable = !hit.bar && hit.lane?.drawable;
      this.stage.style.cursor = hit.edge ? "ew-resize" : drawable ? "crosshair" : "pointer";
    } else if (press.dragged || Math.abs(hit.x - press.x) >= DRAG_THRESHOLD) {
      press.dragged = true;
      this.#drag(press, hit.time, event.altKey);
    }
    this.strip.show();
  }

  #drag({ lane, bar, edge, time: from }, to, noSnap) {
    const snapped = (time) => Math.round(1000 * (noSnap ? time : this.#snap(time, lane, edge && bar))) / 1000;
    if (edge === "start") {
      this.draft = { id: bar.id, start: clamp(snapped(to), 0, bar.end - MIN_DURATION), end: bar.end };
    } else if (edge === "end") {
      this.draft = { id: bar.id, start: bar.start, end: Math.max(snapped(to), bar.start + MIN_DURATION) };
    } else if (lane?.drawable) {
      const [start, end] = [snapped(from), snapped(to)].sort((a, b) => a - b);
      this.draft = { row: lane.name, start, end };
    } else {
      this.strip.seek(to);
    }
  }

  #onPointerUp() {
    const [press, draft] = [this.#press, this.draft];
    this.#press = this.draft = undefined;
    if (!press) return;
    if (!press.dragged) this.#click(press);
    else if (draft && !press.edge && draft.end - draft.start >= MIN_DURATION) this.strip.draw(draft);
    else if (press.edge && draft[press.edge] !== press.bar[press.edge]) this.strip.resize(draft);
    this.strip.show();
  }

  /** Clicking again goes through the bars that lie on top of each other. */
  #click({ bar, under, time }) {
    if (bar?.id === undefined) return this.strip.seek(time);
    const next = under[(under.findIndex(({ id }) => id === this.strip.chosen()) + 1) % under.length];
    this.strip.choose((next ?? bar).id);
  }

  #cancel() {
    this.#press = this.draft = this.hit = undefined;
    this.strip.show();
  }

  #onEscape(event) {
    if (event.key !== "Escape" || !this.draft) return;
    event.stopPropagation();
    this.#cancel();
  }

  #onWheel(event) {
    event.preventDefault();
    const { view } = this;
    const { deltaX, deltaY, deltaMode } = event;
    const pixels = (Math.abs(deltaX) > Math.abs(deltaY) ? deltaX : deltaY) * (deltaMode ? WHEEL_LINE_HEIGHT : 1);
    // A pinch comes as many small steps and a wheel as a few large ones, which the clamp evens out.
    if (event.ctrlKey || event.metaKey)
      this.strip.zoom(Math.exp(clamp(-pixels, -30, 30) / 100), this.#hitTest(event).time);
    else this.strip.pan(view.start + pixels / view.scale);
    if (this.hit) this.#onPointerMove(event);
  }

  #hitTest({ clientX, clientY }) {
    const { view } = this;
    const box = this.stage.getBoundingClientRect();
    const x = clamp(clientX - box.left, 0, box.width);
    const [time, lane, tolerance] = [view.time(x), this.strip.laneAt(clientY - box.top), HANDLE_WIDTH / view.scale];
    const near = lane?.bars?.within(time - tolerance, time + tolerance) ?? [];
    const under = near.filter(({ start, end }) => start <= time && time <= end);
    under.sort((a, b) => a.end - a.start - (b.end - b.start));
    const handle = lane?.resizable && this.#handleAt(time, near, under);
    return { x, time, lane, under, bar: under[0] ?? near[0], ...handle };
  }

  /** Where two bars meet, the edge is the chosen one's, or else that of the one under the pointer. */
  #handleAt(time, near, under) {
    const { scale } = this.view;
    const chosen = near.filter(({ id }) => id === this.strip.chosen());
    for (const bar of [...chosen, ...under, ...near]) {
      const edge = time < (bar.start + bar.end) / 2 ? "start" : "end";
      const wideEnough = chosen.includes(bar) || (bar.end - bar.start) * scale >= 3 * HANDLE_WIDTH;
      if (!bar.fixed && wideEnough && Math.abs(bar[edge] - time) * scale <= HANDLE_WIDTH) return { bar, edge };
    }
  }

  #snap(time, lane, moved) {
    const tolerance = SNAP_DISTANCE / this.view.scale;
    const others = lane.bars.within(time - tolerance, time + tolerance).filter(({ id }) => id !== moved?.id);
    const stops = [...others.flatMap(({ start, end }) => [start, end]), this.strip.playhead()];
    const [nearest] = stops.sort((a, b) => Math.abs(a - time) - Math.abs(b - time));
    return Math.abs(nearest - time) <= tolerance ? nearest : time;
  }
}
