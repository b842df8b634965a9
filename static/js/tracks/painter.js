import { clock } from "../time.js";
import { fillRuns } from "./bars.js";

// Seconds between labels, and the ticks to each.
const STEPS = [
  [0.5, 5],
  [1, 5],
  [2, 4],
  [5, 5],
  [10, 5],
  [15, 3],
  [30, 6],
  [60, 6],
  [120, 4],
  [300, 5],
  [600, 5],
  [900, 3],
  [1800, 6],
  [3600, 6],
  [7200, 4],
  [21600, 6],
];
const LABEL_ROOM = 72;
const NARROW = 6; // pixels below which a bar has no shape of its own
const CROWD = 150; // bars in a lane beyond which none has
const TEXT_HEIGHT = 14;
const TEXT_ROOM = 28;

/** One repaint of the lanes. A lane is its `top` and `height`, and may have `bars` and a `hue`. */
export class Painter {
  constructor(pen, view, palette, height) {
    Object.assign(this, { pen, view, palette, height });
    pen.textBaseline = "middle";
  }

  ruler({ top, height }) {
    const { pen, view } = this;
    const [step, ticks] = STEPS.find(([seconds]) => seconds * view.scale >= LABEL_ROOM) ?? STEPS.at(-1);
    pen.font = `10px ${this.palette.font}`;
    for (let tick = Math.floor(view.start / step) * ticks; (tick * step) / ticks <= view.end; tick++) {
      const time = (tick * step) / ticks;
      const [x, labelled] = [this.#x(time), tick % ticks === 0];
      this.#ink("edge").fillRect(x, top + height - (labelled ? 13 : 4), 1, labelled ? 11 : 2);
      if (!labelled) continue;
      this.#ink("line", 0.5).fillRect(x, top + height, 1, this.height);
      this.#ink("muted").fillText(clock(time, step < 1 ? 1 : 0), x + 4, top + height - 10);
    }
  }

  /** A film strip that is cut where the scenes change, or plain bars if there are no pictures. */
  scenes(lane, thumbnails) {
    if (!thumbnails) return this.bars(lane);
    const { pen, view } = this;
    const [top, height] = [lane.top, lane.height - 1];
    const tile = Math.round(height * thumbnails.aspect);
    const origin = Math.round(view.x(0));
    pen.save();
    pen.beginPath();
    pen.roundRect(0, top, view.width, height, 3);
    pen.clip();
    pen.globalAlpha = 0.9;
    for (let x = origin % tile; x < view.width; x += tile) {
      thumbnails.draw(pen, view.time(x + tile / 2) / view.duration, x, top, tile, height);
    }
    for (const { start, end } of lane.bars.within(view.start, view.end)) {
      if (!start || (end - start) * view.scale < 2 * NARROW) continue;
      this.#ink("surface").fillRect(this.#x(start) - 2, top, 5, height);
      this.#ink("muted").fillRect(this.#x(start), top, 1, height);
    }
    pen.restore();
  }

  sound({ top, height }, waveform) {
    const { view } = this;
    const pen = this.#ink("muted", 0.55);
    // Columns are tied to the recording rather than the screen, so that they do not shimmer while it pans.
    const [seconds, first] = [2 / view.scale, Math.floor((view.start * view.scale) / 2)];
    for (let column = 0; column <= view.width / 2; column++) {
      const time = (first + column) * seconds;
      const size = Math.max(1, waveform.level(time, time + seconds) * (height - 2));
      pen.fillRect(column * 2, top + (height - size) / 2, 1.5, size);
    }
  }

  speakers({ top, height, bars }) {
    const { pen, view } = this;
    const turns = bars.within(view.start, view.end);
    for (const [hue, own] of Map.groupBy(turns, (turn) => turn.hue)) {
      fillRuns(this.#ink(hue, 0.2), own, view.start, view.scale, top, height - 1);
    }
    pen.font = `9px ${this.palette.font}`;
    this.#ink("ink", 0.8);
    if (turns.length < CROWD) this.#captions(turns, top + height / 2, { whole: true });
  }

  /** `draft` is a bar that is being drawn or resized, and is shown in place of the one with its id. */
  bars(lane, { chosen, hovered, draft } = {}) {
    const { pen, view } = this;
    const hue = lane.hue ?? "muted";
    const inset = lane.height < 20 ? 1 : 2;
    const [top, height] = [lane.top + inset, lane.height - 2 * inset];
    let bars = lane.bars.within(view.start, view.end);
    if (draft?.id !== undefined) bars = bars.map((bar) => (bar.id === draft.id ? { ...bar, ...draft } : bar));
    const shortest = NARROW / view.scale;
    const wide = bars.length < CROWD ? bars.filter((bar) => bar.end - bar.start >= shortest) : [];
    const narrow = wide.length ? bars.filter((bar) => bar.end - bar.start < shortest) : bars;
    fillRuns(this.#ink(hue, 0.8), narrow, view.start, view.scale, top, height);
    const captioned = height >= TEXT_HEIGHT;
    for (const bar of wide) {
      const [x, width] = this.#shape(bar, top, height);
      this.#ink(hue, (captioned ? 0.24 : 0.55) + (bar === hovered ? 0.15 : 0)).fill();
      this.#ink(hue).fillRect(x, top, Math.min(2, width), height);
    }
    pen.font = `11px ${this.palette.font}`;
    this.#ink("ink");
    if (captioned) this.#captions(wide, top + height / 2 + 0.5);
    const isMarked = ({ id }) => id !== undefined && (id === chosen || id === draft?.id);
    for (const bar of bars.filter(isMarked)) this.#outline(bar, top, height);
    if (draft?.row !== undefined && draft.row === lane.name) {
      this.#shape(draft, top, height);
      this.#ink(hue, 0.4).fill();
      this.#outline(draft, top, height);
    }
  }

  /** A wash over all lanes, by which a stretch can be lined up with the sound and the pictures. */
  band({ start, end }) {
    const [left, right] = [this.#x(start), this.#x(end)];
    this.#ink("accent", 0.08).fillRect(left, 0, right - left, this.height);
  }

  mark(time) {
    const [x, pen] = [this.#x(time), this.#ink("accent")];
    for (let y = 2; y < this.height; y += 6) pen.fillRect(x, y, 1, 3);
    pen.fill(new Path2D(`M${x} 0h8l-8 8z`));
  }

  #outline(bar, top, height) {
    const [x, width] = this.#shape(bar, top, height);
    const pen = this.#ink("ink");
    pen.lineWidth = 1.5;
    pen.stroke();
    if (bar.fixed || width < 2 * NARROW) return;
    for (const grip of [x, x + width - 2]) pen.fillRect(grip, top + height / 4, 2, height / 2);
  }

  #shape({ start, end }, top, height) {
    const x = Math.max(-NARROW, this.#x(start));
    const width = Math.max(2, Math.min(this.view.width + NARROW, this.#x(end)) - x - 1);
    this.pen.beginPath();
    this.pen.roundRect(x, top, width, height, 2);
    return [x, width];
  }

  #captions(bars, y, { whole } = {}) {
    const { pen } = this;
    const { start: origin, end: limit, scale } = this.view;
    bars.forEach(({ start, end, text }, index) => {
      const from = Math.max(origin, start);
      const room = (Math.min(end, limit, bars[index + 1]?.start ?? limit) - from) * scale - 10;
      if (!text || room < TEXT_ROOM) return;
      const letters = [...text.slice(0, room / 2)];
      const fits = room / pen.measureText(letters.join("")).width;
      if (whole && fits < 1) return;
      const shown =
        fits >= 1
          ? letters.join("")
          : `${letters
              .slice(0, letters.length * fits - 2)
              .join("")
              .trimEnd()}…`;
      pen.fillText(shown, this.#x(from) + 6, y, room);
    });
  }

  #x(time) {
    return Math.round(this.view.x(time) * devicePixelRatio) / devicePixelRatio;
  }

  #ink(colour, alpha = 1) {
    const { pen } = this;
    pen.fillStyle = pen.strokeStyle = this.palette[colour];
    pen.globalAlpha = alpha;
    return pen;
  }
}
