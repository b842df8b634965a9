// @ts-nocheck
import { get } from "../api.js";
import { clamp, formatPeriod, formatTime } from "../time.js";
import { Bars } from "./bars.js";
import { clearedContext, onScreenChange, paletteOf } from "./canvas.js";
import { Gestures } from "./gestures.js";
import { speakerTurns, Thumbnails, Waveform } from "./media.js";
import { Minimap } from "./minimap.js";
import { Painter } from "./painter.js";
import { Viewport } from "./viewport.js";

const IDLE_MS = 4000; // after a pan, before the view goes back to the playhead
const SEEK_SECONDS = 2; // a longer step is a seek, not playback

/**
 * The timeline strip of `templates/strip.html`. It owns no data: it reports gestures, and shows what it is given.
 * Setters only store, and share one repaint.
 */
export class Strip {
  #view = new Viewport(() => this.#repaint());
  #lanes = { ruler: {}, scenes: { bars: new Bars() }, sound: {}, speakers: { bars: new Bars() } };
  #rows = [];
  #excluded = [];
  #stale = new Set(["palette", "layout", "map"]);
  #time = 0;
  #pannedAt = -Infinity;
  #parts;
  #gestures;
  #minimap;
  #editable;
  #lines;
  #chosen;
  #inPoint;
  #stretch;
  #waveform;
  #thumbnails;
  #palette;
  #heights;
  #frame;

  constructor(element, { onSeek, onChoose, onDraw, onResize }) {
    const part = (selector) => element.querySelector(selector);
    this.#parts = {
      element,
      gutter: part(".strip-gutter"),
      stage: part(".strip-stage"),
      canvas: part(".strip-stage canvas"),
      tip: part(".strip-tip"),
      playheads: element.querySelectorAll(".strip-playhead"),
    };
    this.#editable = { drawable: Boolean(onDraw), resizable: Boolean(onResize) };
    this.#view.duration = Number(element.dataset.duration);
    const pan = (start) => this.#takeManualControl().moveTo(start);
    this.#minimap = new Minimap(part(".strip-map"), part(".strip-shown"), this.#view, pan);
    this.#gestures = new Gestures(this.#parts.stage, this.#view, {
      laneAt: (y) => [...Object.values(this.#lanes), ...this.#rows].findLast((lane) => lane.height && lane.top <= y),
      chosen: () => this.#chosen,
      playhead: () => this.#time,
      show: () => this.#repaint(),
      pan,
      zoom: (factor, time) => this.#takeManualControl().zoom(factor, time),
      seek: (time) => onSeek?.(time),
      choose: (id) => onChoose?.(id),
      draw: ({ row, start, end }) => onDraw(row, start, end),
      resize: ({ id, start, end }) => onResize(id, start, end),
    });
    for (const button of element.querySelectorAll("[data-zoom]")) {
      button.addEventListener("click", () => this.zoom(Number(button.dataset.zoom)));
    }
    new ResizeObserver(() => this.#repaint("layout", "map")).observe(this.#parts.stage);
    onScreenChange(() => this.#repaint("palette", "map"));
    this.#load(element.dataset);
  }

  /** Each has a `start`, an `end` and a `speaker`. */
  setLines(lines) {
    this.#lines = lines;
    if (!Number(this.#parts.element.dataset.duration)) {
      this.#view.duration = lines.reduce((latest, line) => Math.max(latest, line.end), this.#view.duration);
    }
    this.#repaint("turns", "map");
  }

  /** Each has a `start`, an `end` and a `text`. The strip fetches them once by itself. */
  setScenes(scenes) {
    this.#lanes.scenes.bars = new Bars(scenes);
    this.#repaint();
  }

  /** Each has a `start`, an `end` and a `note`. The strip fetches them once by itself. */
  setExcluded(stretches) {
    this.#excluded = stretches;
    this.#repaint();
  }

  /** Dims what lies outside a `[start, end]`. */
  setStretch(bounds) {
    this.#stretch = bounds;
    this.#repaint();
  }

  /**
   * Each has a `name`, a `hue` from 1 to 7 or none, and `bars` sorted by start: `{id, start, end, text}`. A `fixed`
   * bar cannot be resized, and a `fixed` row cannot be edited at all. One id may be in several rows.
   */
  setRows(rows) {
    const before = this.#rows;
    this.#rows = rows.map(({ name, hue, bars, fixed }, index) => {
      const { top, height } = before[index] ?? {};
      return { name, hue, top, height, bars: new Bars(bars), ...(fixed ? {} : this.#editable) };
    });
    const names = (each) => JSON.stringify(each.map(({ name, hue }) => [name, hue]));
    if (names(rows) !== names(before)) this.#repaint("names", "layout");
    this.#repaint("map");
  }

  /** Moves the playhead without a repaint, unless the view has to turn a page. */
  setTime(seconds) {
    const [view, before] = [this.#view, this.#time];
    if (seconds === before) return;
    this.#time = seconds;
    if (!view.shows(seconds) && seconds <= view.duration && !this.#gestures.pressed) {
      const idle = !this.#gestures.hit && performance.now() - this.#pannedAt > IDLE_MS;
      if (idle || view.shows(before) || Math.abs(seconds - before) > SEEK_SECONDS) view.pageTo(seconds);
    }
    if (!this.#frame) this.#placePlayheads();
  }

  choose(id) {
    this.#chosen = id;
    this.#repaint();
  }

  setInPoint(seconds) {
    this.#inPoint = seconds;
    this.#repaint();
  }

  /** A factor above 1 zooms in, and 0 shows everything. */
  zoom(factor) {
    const view = this.#view;
    view.zoom(factor, view.shows(this.#time) ? this.#time : view.start + view.length / 2);
  }

  reveal(start, end) {
    this.#takeManualControl().reveal(start, end);
  }

  #takeManualControl() {
    this.#pannedAt = performance.now();
    return this.#view;
  }

  /** The strip works without any of these, so one that fails to load is left out. */
  async #load({ url, pictured, audible }) {
    const loads = [
      async () => this.setScenes(await get(`${url}/scenes`)),
      async () => this.setExcluded(await get(`${url}/exclusions`)),
      async () => {
        if (audible !== undefined) this.#waveform = await Waveform.load(`${url}/peaks?heard=true`);
      },
      async () => {
        if (pictured !== undefined) this.#thumbnails = await Thumbnails.load(url);
      },
    ];
    await Promise.allSettled(loads.map((load) => load().then(() => this.#repaint())));
  }

  #repaint(...stale) {
    for (const each of stale) this.#stale.add(each);
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = undefined;
      this.#updateStale();
      if (this.#view.duration) this.#paint();
    });
  }

  #updateStale() {
    const wasStale = (stale) => this.#stale.delete(stale);
    if (wasStale("palette")) this.#palette = paletteOf(this.#parts.canvas);
    if (wasStale("turns")) this.#lanes.speakers.bars = new Bars(speakerTurns(this.#lines));
    if (wasStale("names")) this.#nameRows();
    if (wasStale("layout")) this.#measure();
    if (wasStale("map")) this.#minimap.paint(this.#rows, this.#palette, this.#heights.map);
  }

  #nameRows() {
    const { gutter } = this.#parts;
    for (const row of gutter.querySelectorAll(".strip-row")) row.remove();
    for (const { name, hue } of this.#rows) {
      const row = Object.assign(document.createElement("div"), { className: "strip-row", title: name });
      if (hue) row.classList.add(`hue-${hue}`);
      row.append(Object.assign(document.createElement("span"), { textContent: name }));
      gutter.append(row);
    }
  }

  #measure() {
    const stage = this.#parts.stage.getBoundingClientRect();
    const rows = this.#rows.values();
    for (const name of this.#parts.gutter.children) {
      const { top, height } = name.getBoundingClientRect();
      const lane = this.#lanes[name.dataset.lane] ?? rows.next().value;
      Object.assign(lane, { top: Math.round(top - stage.top), height: Math.floor(height) });
    }
    this.#view.width = stage.width || 1;
    this.#heights = { stage: stage.height, map: this.#minimap.element.clientHeight };
  }

  #paint() {
    const [view, lanes, height] = [this.#view, this.#lanes, this.#heights.stage];
    const { hit, draft } = this.#gestures;
    const painter = new Painter(clearedContext(this.#parts.canvas, view.width, height), view, this.#palette, height);
    painter.ruler(lanes.ruler);
    if (draft) painter.band(draft);
    painter.scenes(lanes.scenes, this.#thumbnails);
    if (this.#waveform) painter.sound(lanes.sound, this.#waveform);
    painter.speakers(lanes.speakers);
    for (const row of this.#rows) painter.bars(row, { chosen: this.#chosen, hovered: hit?.bar, draft });
    for (const stretch of this.#excluded) painter.excluded(stretch, lanes.ruler.top + lanes.ruler.height);
    if (this.#stretch) painter.outside(this.#stretch, lanes.ruler.top + lanes.ruler.height);
    if (this.#inPoint !== undefined) painter.inPoint(this.#inPoint);
    this.#showTip(hit, draft ?? hit?.bar);
    this.#minimap.showWindow();
    this.#placePlayheads();
  }

  #showTip(hit, bar) {
    const { tip, stage, element } = this.#parts;
    tip.hidden = !hit;
    if (!hit) return;
    tip.firstElementChild.textContent = bar ? formatPeriod(bar.start, bar.end, 1) : formatTime(hit.time, 1);
    const excluded = this.#excluded.find(({ start, end }) => start <= hit.time && hit.time < end);
    const marking = excluded && ["Excluded", excluded.note].filter(Boolean).join(": ");
    tip.lastElementChild.textContent = bar?.text || marking || "";
    const left = clamp(stage.offsetLeft + hit.x - tip.offsetWidth / 2, 0, element.clientWidth - tip.offsetWidth);
    tip.style.transform = `translateX(${Math.round(left)}px)`;
  }

  #placePlayheads() {
    const view = this.#view;
    const [onStage, onMap] = this.#parts.playheads;
    onStage.style.transform = `translateX(${clamp(view.x(this.#time), -20, view.width + 20)}px)`;
    onMap.style.transform = `translateX(${Math.round((view.width * this.#time) / (view.duration || 1))}px)`;
  }
}
