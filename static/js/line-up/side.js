import { clearedContext, onScreenChange, paletteOf } from "../strip/canvas.js";
import { Waveform } from "../strip/media.js";
import { clamp, formatTime } from "../time.js";
import { partsOf } from "../ui.js";

export const FRAME = 1 / 30;
const SECONDS_SHOWN = 8;
const BAR_SECONDS = 0.05;

/** One side of the page: a picture and the sound around its playhead, moved by itself. */
export class Side {
  /** @type {Waveform | undefined} */
  #waveform;
  /** @type {Record<string, any>} */
  #parts;
  #frameRequest = 0;

  /**
   * @param {HTMLElement} element
   * @param {() => void} onTouch Called before someone moves or plays this side alone.
   */
  constructor(element, onTouch) {
    this.#parts = partsOf(element);
    const { video, sound, place, play } = this.#parts;
    this.element = element;
    this.onTouch = onTouch;
    /** @type {HTMLVideoElement} */
    this.video = video;
    this.duration = Number(place.max);
    for (const name of ["seeking", "play", "pause"]) video.addEventListener(name, () => this.#draw());
    for (const button of element.querySelectorAll("button"))
      if (button.value) button.onclick = () => this.step(Number(button.value));
    play.onclick = () => this.togglePlay();
    place.oninput = () => this.moveTo(place.valueAsNumber);
    place.onpointerup = () => this.focus(); // Keys do nothing while a field has the focus.
    sound.onpointerdown = (/** @type {PointerEvent} */ event) => this.#drag(event);
    new ResizeObserver(() => this.#draw()).observe(sound);
    onScreenChange(() => this.#draw());
    Waveform.load(`${element.dataset.url}/peaks`).then((waveform) => {
      this.#waveform = waveform;
      this.#draw();
    });
  }

  get time() {
    return this.video.currentTime;
  }

  set time(time) {
    this.video.currentTime = clamp(time, 0, this.duration);
    this.#draw();
  }

  focus() {
    this.#parts.sound.focus();
  }

  /** @param {number} time */
  moveTo(time) {
    this.onTouch();
    this.video.pause();
    this.time = time;
  }

  /** @param {number} frames */
  step(frames) {
    this.moveTo(this.time + frames * FRAME);
  }

  togglePlay() {
    const wasPaused = this.video.paused;
    this.onTouch();
    if (wasPaused) this.video.play().catch(() => {});
    else this.video.pause();
  }

  /**
   * The sound is pulled under the playhead. A click brings that place to it.
   * @param {PointerEvent} down
   */
  #drag(down) {
    const { sound } = this.#parts;
    const [from, scale] = [this.time, SECONDS_SHOWN / sound.clientWidth];
    let dragged = false;
    sound.setPointerCapture(down.pointerId);
    sound.onpointermove = (/** @type {PointerEvent} */ { clientX }) => {
      dragged ||= Math.abs(clientX - down.clientX) > 2;
      if (dragged) this.moveTo(from - (clientX - down.clientX) * scale);
    };
    sound.onlostpointercapture = () => {
      sound.onpointermove = null;
      if (!dragged) this.moveTo(from + (down.offsetX - sound.clientWidth / 2) * scale);
    };
  }

  #draw() {
    const { sound, place, clock, play } = this.#parts;
    clock.textContent = sound.ariaValueText = formatTime(this.time, 2);
    place.value = sound.ariaValueNow = this.time;
    play.textContent = this.video.paused ? "Play" : "Pause";
    this.#drawSound(sound);
    cancelAnimationFrame(this.#frameRequest);
    if (!this.video.paused) this.#frameRequest = requestAnimationFrame(() => this.#draw());
  }

  /** @param {HTMLCanvasElement} canvas */
  #drawSound(canvas) {
    const { clientWidth: width, clientHeight: height } = canvas;
    const [context, palette] = [clearedContext(canvas, width, height), paletteOf(canvas)];
    const [start, scale] = [this.time - SECONDS_SHOWN / 2, width / SECONDS_SHOWN];
    const end = Math.min(this.duration, start + SECONDS_SHOWN);
    context.fillStyle = palette.muted;
    for (let bar = Math.max(0, Math.floor(start / BAR_SECONDS)); bar * BAR_SECONDS < end; bar++) {
      const middle = (bar + 0.5) * BAR_SECONDS;
      const size = Math.max(1, (this.#waveform?.level(middle, middle) ?? 0) * (height - 8));
      context.fillRect((bar * BAR_SECONDS - start) * scale, (height - size) / 2, BAR_SECONDS * scale - 1, size);
    }
    context.fillStyle = palette.accent;
    context.fillRect(width / 2 - 1, 0, 2, height);
  }
}
