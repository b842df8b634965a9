import { CachedValue } from "../cached-value.js";
import { clamp } from "../time.js";
import { bindFocusKeys } from "./focus-keys.js";

const KEY_STEP = 2; // percent
const KEPT_WIDTHS = 10;

/**
 * Lets `handle` set its parent's `--pane-width`, in percent. Each kind of page remembers its own.
 * @param {HTMLElement} handle
 */
export function setUpResizer(handle) {
  const grid = /** @type {HTMLElement} */ (handle.parentElement);
  const stored = new CachedValue(localStorage, "pane-width", handle.dataset.page, KEPT_WIDTHS);
  const usual = Number.parseFloat(getComputedStyle(grid).getPropertyValue("--pane-width"));
  let width = usual;

  /** @param {number} percent */
  function show(percent) {
    width = clamp(percent, Number(handle.ariaValueMin), Number(handle.ariaValueMax));
    grid.style.setProperty("--pane-width", `${width}%`);
    handle.ariaValueNow = width.toFixed(0);
  }

  /** @param {number} percent */
  function keep(percent) {
    show(percent);
    stored.write(width);
  }

  handle.addEventListener("pointerdown", (event) => {
    event.preventDefault(); // the focus and the selection stay where they are
    handle.setPointerCapture(event.pointerId);
  });
  handle.addEventListener("pointermove", ({ pointerId, clientX }) => {
    if (!handle.hasPointerCapture(pointerId)) return;
    const box = grid.getBoundingClientRect();
    show((100 * (clientX - box.left)) / box.width);
  });
  handle.addEventListener("lostpointercapture", () => keep(width));
  handle.addEventListener("dblclick", () => keep(usual));
  bindFocusKeys(handle, {
    ArrowLeft: () => keep(width - KEY_STEP),
    ArrowRight: () => keep(width + KEY_STEP),
    Home: () => keep(usual),
  });
  show(stored.read() ?? usual);
}
