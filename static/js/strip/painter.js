// @ts-nocheck
import { formatTime } from "../time.js";
import { fillRuns } from "./bars.js";

// The seconds between the ruler's labels, and how many ticks each step has.
const RULER_STEPS = [0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600];
const TICKS_PER_STEP = [5, 5, 4, 5, 5, 3, 6, 6, 4, 5, 5, 3, 6, 6, 4, 6];
const MIN_LABEL_GAP = 72;
const MIN_BAR_WIDTH = 6; // pixels; narrower bars are merged with their neighbours
const MAX_DETAILED_BARS = 150; // a lane with more in view has them all merged
const TEXT_HEIGHT = 14;
const MIN_TEXT_WIDTH = 28;
const HATCH_GAP = 8;

/** One repaint of the lanes. A lane is its `top` and `height`, and may have `bars` and a `hue`. */
export class Painter {
  constructor(context, view, palette, height) {
    Object.assign(this, { context, view, palette, height });
    context.textBaseline = "middle";
  }

  ruler({ top, height }) {
    const { context, view } = this;
    const step = RULER_STEPS.find((seconds) => seconds * view.scale >= MIN_LABEL_GAP) ?? RULER_STEPS.at(-1);
    const ticks = TICKS_PER_STEP[RULER_STEPS.indexOf(step)];
    context.font = `10px ${this.palette.font}`;
    for (let tick = Math.floor(view.start / step) * ticks; (tick * step) / ticks <= view.end; tick++) {
      const time = (tick * step) / ticks;
      const [x, labelled] = [this.#x(time), tick % ticks === 0];
      this.#setColour("edge").fillRect(x, top + height - (labelled ? 13 : 4), 1, labelled ? 11 : 2);
      if (!labelled) continue;
      this.#setColour("line", 0.5).fillRect(x, top + height, 1, this.height);
      this.#setColour("muted").fillText(formatTime(time, step < 1 ? 1 : 0), x + 4, top + height - 10);
    }
  }

  /** A film strip that is cut where the scenes change, or plain bars if there are no pictures. */
  scenes(lane, thumbnails) {
    if (!thumbnails) return this.bars(lane);
    const { context, view } = this;
    const [top, height] = [lane.top, lane.height - 1];
    const tile = Math.round(height * thumbnails.aspect);
    const origin = Math.round(view.x(0));
    context.save();
    context.beginPath();
    context.roundRect(0, top, view.width, height, 3);
    context.clip();
    context.globalAlpha = 0.9;
    for (let x = origin % tile; x < view.width; x += tile) {
      thumbnails.draw(context, view.time(x + tile / 2) / view.duration, x, top, tile, height);
    }
    for (const { start, end } of lane.bars.within(view.start, view.end)) {
      if (!start || (end - start) * view.scale < 2 * MIN_BAR_WIDTH) continue;
      this.#setColour("surface").fillRect(this.#x(start) - 2, top, 5, height);
      this.#setColour("muted").fillRect(this.#x(start), top, 1, height);
    }
    context.restore();
  }

  sound({ top, height }, waveform) {
    const { view } = this;
    const context = this.#setColour("muted", 0.55);
    // Columns are tied to the recording rather than the screen, so that they do not shimmer while it pans.
    const [seconds, first] = [2 / view.scale, Math.floor((view.start * view.scale) / 2)];
    for (let column = 0; column <= view.width / 2; column++) {
      const time = (first + column) * seconds;
      const size = Math.max(1, waveform.level(time, time + seconds) * (height - 2));
      context.fillRect(column * 2, top + (height - size) / 2, 1.5, size);
    }
  }

  speakers({ top, height, bars }) {
    const { context, view } = this;
    const turns = bars.within(view.start, view.end);
    for (const [hue, own] of Map.groupBy(turns, (turn) => turn.hue)) {
      fillRuns(this.#setColour(hue, 0.2), own, view.start, view.scale, top, height - 1);
    }
    context.font = `9px ${this.palette.font}`;
    this.#setColour("ink", 0.8);
    if (turns.length < MAX_DETAILED_BARS) this.#captions(turns, top + height / 2, { whole: true });
  }

  /** `draft` is a bar that is being drawn or resized, and is shown in place of the one with its id. */
  bars(lane, { chosen, hovered, draft } = {}) {
    const { context, view } = this;
    const hue = lane.hue ?? "muted";
    const inset = lane.height < 20 ? 1 : 2;
    const [top, height] = [lane.top + inset, lane.height - 2 * inset];
    let bars = lane.bars.within(view.start, view.end);
    if (draft?.id !== undefined) bars = bars.map((bar) => (bar.id === draft.id ? { ...bar, ...draft } : bar));
    const shortest = MIN_BAR_WIDTH / view.scale;
    const wide = bars.length < MAX_DETAILED_BARS ? bars.filter((bar) => bar.end - bar.start >= shortest) : [];
    const narrow = wide.length ? bars.filter((bar) => bar.end - bar.start < shortest) : bars;
    fillRuns(this.#setColour(hue, 0.8), narrow, view.start, view.scale, top, height);
    const captioned = height >= TEXT_HEIGHT;
    for (const bar of wide) {
      const [x, width] = this.#tracePath(bar, top, height);
      this.#setColour(hue, (captioned ? 0.24 : 0.55) + (bar === hovered ? 0.15 : 0)).fill();
      this.#setColour(hue).fillRect(x, top, Math.min(2, width), height);
    }
    context.font = `11px ${this.palette.font}`;
    this.#setColour("ink");
    if (captioned) this.#captions(wide, top + height / 2 + 0.5);
    const isMarked = ({ id }) => id !== undefined && (id === chosen || id === draft?.id);
    for (const bar of bars.filter(isMarked)) this.#outline(bar, top, height);
    if (draft?.row !== undefined && draft.row === lane.name) {
      this.#tracePath(draft, top, height);
      this.#setColour(hue, 0.4).fill();
      this.#outline(draft, top, height);
    }
  }

  /** A tint across all lanes, for lining an interval up with the sound and the pictures. */
  band({ start, end }) {
    const [left, right] = [this.#x(start), this.#x(end)];
    this.#setColour("accent", 0.08).fillRect(left, 0, right - left, this.height);
  }

  /** Dims all lanes below `top`, before a stretch and after it. */
  outside(bounds, top) {
    const { height, view } = this;
    const [left, right] = bounds.map((time) => Math.max(-1, Math.min(view.width + 1, this.#x(time))));
    this.#setColour("line", 0.6).fillRect(0, top, left, height);
    this.context.fillRect(right, top, view.width - right, height);
    for (const edge of [left, right]) this.#setColour("muted").fillRect(edge, top, 1, height);
  }

  /** Hatching over all lanes below `top`, with its name if there is room. */
  excluded({ start, end }, top) {
    const { context, height } = this;
    const left = Math.max(-HATCH_GAP, this.#x(start));
    const width = Math.min(this.view.width, Math.max(this.#x(end), this.#x(start) + 2)) - left;
    if (width <= 0) return;
    context.save();
    context.clip(new Path2D(`M${left} ${top}h${width}V${height}H${left}z`));
    this.#setColour("surface", 0.55).fillRect(left, top, width, height);
    context.beginPath();
    for (let x = left - height; x < left + width; x += HATCH_GAP) {
      context.moveTo(x, height);
      context.lineTo(x + height, 0);
    }
    context.lineWidth = 1;
    this.#setColour("muted", 0.45).stroke();
    for (const edge of [left, left + width - 1]) this.#setColour("muted").fillRect(edge, top, 1, height);
    context.font = `600 10px ${this.palette.font}`;
    const textWidth = context.measureText("Excluded").width + 8;
    if (width >= textWidth + 4) {
      this.#setColour("muted").fillRect(Math.max(0, left), top, textWidth, TEXT_HEIGHT);
      this.#setColour("surface").fillText("Excluded", Math.max(0, left) + 4, top + TEXT_HEIGHT / 2 + 0.5);
    }
    context.restore();
  }

  inPoint(time) {
    const [x, context] = [this.#x(time), this.#setColour("accent")];
    for (let y = 2; y < this.height; y += 6) context.fillRect(x, y, 1, 3);
    context.fill(new Path2D(`M${x} 0h8l-8 8z`));
  }

  #outline(bar, top, height) {
    const [x, width] = this.#tracePath(bar, top, height);
    const context = this.#setColour("ink");
    context.lineWidth = 1.5;
    context.stroke();
    if (bar.fixed || width < 2 * MIN_BAR_WIDTH) return;
    for (const grip of [x, x + width - 2]) context.fillRect(grip, top + height / 4, 2, height / 2);
  }

  #tracePath({ start, end }, top, height) {
    const x = Math.max(-MIN_BAR_WIDTH, this.#x(start));
    const width = Math.max(2, Math.min(this.view.width + MIN_BAR_WIDTH, this.#x(end)) - x - 1);
    this.context.beginPath();
    this.context.roundRect(x, top, width, height, 2);
    return [x, width];
  }

  #captions(bars, y, { whole } = {}) {
    const { context } = this;
    const { start: origin, end: limit, scale } = this.view;
    bars.forEach(({ start, end, text }, index) => {
      const from = Math.max(origin, start);
      const maxWidth = (Math.min(end, limit, bars[index + 1]?.start ?? limit) - from) * scale - 10;
      if (!text || maxWidth < MIN_TEXT_WIDTH) return;
      const letters = [...text.slice(0, maxWidth / 2)];
      const fits = maxWidth / context.measureText(letters.join("")).width;
      if (whole && fits < 1) return;
      const head = letters.slice(0, letters.length * fits - 2).join("");
      const shown = fits >= 1 ? letters.join("") : `${head.trimEnd()}…`;
      context.fillText(shown, this.#x(from) + 6, y, maxWidth);
    });
  }

  #x(time) {
    return Math.round(this.view.x(time) * devicePixelRatio) / devicePixelRatio;
  }

  #setColour(colour, alpha = 1) {
    const { context } = this;
    context.fillStyle = context.strokeStyle = this.palette[colour];
    context.globalAlpha = alpha;
    return context;
  }
}
