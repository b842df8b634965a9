import { formatPeriod } from "../time.js";
import { bindFocusKeys } from "./focus-keys.js";
import { Zoom } from "./zoom.js";

/** @import { Track } from "./follower.js" */
/** @import { VideoPane } from "./pane.js" */

const ZOOM_STEP = 1.5;
const PAN_STEP = 0.1;

/** The frame around one track's video, and what the pointer and the keys do on it. */
export class View {
  #closed = new AbortController();
  /** @type {HTMLElement | undefined} */
  #focusedBefore;

  /**
   * @param {HTMLElement} frame
   * @param {VideoPane} pane
   */
  constructor(frame, pane) {
    const zoom = new Zoom(frame, () => pane.showZoom());
    this.frame = frame;
    this.zoom = zoom;
    this.video = /** @type {HTMLVideoElement} */ (frame.querySelector("video"));
    // The page's arrow keys go on working after a click on the picture.
    frame.addEventListener("mousedown", (event) => event.preventDefault());
    frame.addEventListener("click", () => zoom.dragged || pane.playback.toggle());
    frame.addEventListener("dblclick", () => zoom.dragged || pane.controls.toggleFullScreen());
    frame.addEventListener("focus", ({ relatedTarget }) => {
      if (relatedTarget instanceof HTMLElement && !pane.element.contains(relatedTarget)) {
        this.#focusedBefore = relatedTarget;
      }
    });
    const keys = {
      "+": () => zoom.zoom(ZOOM_STEP),
      "=": () => zoom.zoom(ZOOM_STEP),
      "-": () => zoom.zoom(1 / ZOOM_STEP),
      0: () => zoom.reset(),
      ArrowLeft: () => zoom.pan(PAN_STEP, 0),
      ArrowRight: () => zoom.pan(-PAN_STEP, 0),
      ArrowUp: () => zoom.pan(0, PAN_STEP),
      ArrowDown: () => zoom.pan(0, -PAN_STEP),
      f: () => pane.controls.toggleFullScreen(),
      m: () => pane.controls.toggleSound(),
      Escape: () => this.#leave(),
    };
    bindFocusKeys(frame, keys, this.#closed.signal);
  }

  /** @param {Track} track */
  describe({ name, offset, drift, duration }) {
    const period = formatPeriod(Math.max(0, offset), Math.max(0, offset + duration * (1 + drift)));
    this.frame.ariaLabel = `Picture: ${name}`;
    /** @type {HTMLElement} */ (this.frame.querySelector("p")).textContent =
      `No picture here. ${name} covers ${period}.`;
  }

  remove() {
    this.#closed.abort();
    this.frame.remove();
  }

  #leave() {
    this.frame.blur();
    this.#focusedBefore?.focus({ preventScroll: true });
  }
}
