import { clamp, formatTime } from "../time.js";
import { partsOf } from "../ui.js";

/** @import { Playback } from "./playback.js" */

const FRAME_SECONDS = 1 / 30;
const SCRUBBER_STEPS = { ArrowLeft: -5, ArrowDown: -5, ArrowRight: 5, ArrowUp: 5 }; // seconds

/** The bar under the picture. */
export class Controls {
  #shown = "";

  /**
   * @param {HTMLElement} pane
   * @param {Playback} playback
   */
  constructor(pane, playback) {
    this.pane = pane;
    this.playback = playback;
    this.parts = partsOf(pane);
    const { play, scrubber, speed, mute, volume, fullScreen } = this.parts;
    play.addEventListener("click", () => playback.toggle());
    scrubber.addEventListener("input", () => playback.seek(scrubber.valueAsNumber));
    scrubber.addEventListener("keydown", (/** @type {KeyboardEvent} */ event) => this.#onScrubberKey(event));
    speed.addEventListener("input", () => playback.set({ speed: Number(speed.value) }));
    mute.addEventListener("click", () => this.toggleSound());
    volume.addEventListener("input", () => playback.set({ volume: volume.valueAsNumber, muted: false }));
    fullScreen.addEventListener("click", () => this.toggleFullScreen());
    playback.addEventListener("update", () => this.#show());
    returnFocusAfterPointer(pane);
  }

  /** @param {number} steps */
  changeSpeed(steps) {
    const { options, selectedIndex } = this.parts.speed;
    this.playback.set({ speed: Number(options[clamp(selectedIndex + steps, 0, options.length - 1)].value) });
  }

  /** @param {number} frames */
  stepFrames(frames) {
    this.playback.pause();
    this.playback.seek(this.playback.time + frames * FRAME_SECONDS);
  }

  toggleSound() {
    const { muted, silent } = this.playback.settings;
    if (!silent) this.playback.set({ muted: !muted });
  }

  toggleFullScreen() {
    if (document.fullscreenElement) document.exitFullscreen();
    else this.pane.requestFullscreen();
  }

  /** @param {KeyboardEvent} event */
  #onScrubberKey(event) {
    const seconds = SCRUBBER_STEPS[/** @type {keyof SCRUBBER_STEPS} */ (event.key)];
    if (!seconds) return;
    event.preventDefault();
    this.playback.seek(this.playback.time + seconds);
  }

  /** The page is touched only when there is something new to see, and not at every frame. */
  #show() {
    const { time, duration, paused, settings } = this.playback;
    const shown = JSON.stringify([Math.floor(4 * time), duration, paused, settings]);
    if (shown === this.#shown) return;
    this.#shown = shown;
    const { play, now, length, scrubber, speed, mute, volume } = this.parts;
    const [end, isMuted] = [Number.isFinite(duration) ? duration : 0, settings.muted || settings.silent];
    play.ariaLabel = paused ? "Play" : "Pause";
    play.classList.toggle("on", !paused);
    now.textContent = formatTime(time);
    length.textContent = `/ ${formatTime(end)}`;
    Object.assign(scrubber, { max: end, value: time, ariaValueText: formatTime(time) });
    if (Number(speed.value) !== settings.speed) speed.value = settings.speed;
    Object.assign(mute, { ariaPressed: isMuted, disabled: settings.silent }).classList.toggle("on", isMuted);
    Object.assign(volume, { value: isMuted ? 0 : settings.volume, disabled: settings.silent });
  }
}

/**
 * A slider or a menu that kept the focus after a click would take the page's keys.
 * @param {HTMLElement} pane
 */
function returnFocusAfterPointer(pane) {
  /** @type {HTMLElement | undefined} */
  let before;
  pane.addEventListener("pointerdown", () => {
    const focused = /** @type {HTMLElement} */ (document.activeElement);
    before = pane.contains(focused) ? (before ?? document.body) : focused;
  });
  pane.addEventListener("keydown", () => {
    before = undefined;
  });
  /** @param {Event} event */
  const giveBack = ({ type, target }) => {
    if (!before || !(type === "change" ? target instanceof HTMLSelectElement : target instanceof HTMLInputElement))
      return;
    /** @type {HTMLElement} */ (target).blur();
    before.focus({ preventScroll: true });
  };
  for (const name of ["change", "pointerup"]) pane.addEventListener(name, giveBack);
}
