import { CachedValue } from "../cached-value.js";
import { clamp } from "../time.js";
import { bindFocusKeys } from "./focus-keys.js";

const KEY_STEP = 2; // percent
const KEPT_WIDTHS = 10;

/**
 * Lets `handle` set its parent's `--pane-width`, in percent. Each kind of page remembers its own, and another
 * for two views side by side, which begins at the parent's `--two-view-width` if it has one.
 * @param {HTMLElement} handle
 */
export function setUpResizer(handle) {
  const grid = /** @type {HTMLElement} */ (handle.parentElement);
  const style = getComputedStyle(grid);
  const forOne = Number.parseFloat(style.getPropertyValue("--pane-width"));
  const forTwo = Number.parseFloat(style.getPropertyValue("--two-view-width"));
  const isWidened = () => Boolean(forTwo && grid.querySelector(".two-views"));
  const usual = () => (isWidened() ? forTwo : forOne);
  const stored = () =>
    new CachedValue(localStorage, "pane-width", handle.dataset.page + (isWidened() ? ":two" : ""), KEPT_WIDTHS);
  const restore = () => show(stored().read() ?? usual());
  let width = forOne;

  /** @param {number} percent */
  function show(percent) {
    width = clamp(percent, Number(handle.ariaValueMin), Number(handle.ariaValueMax));
    grid.style.setProperty("--pane-width", `${width}%`);
    handle.ariaValueNow = width.toFixed(0);
  }

  /** @param {number} percent */
  function keep(percent) {
    show(percent);
    stored().write(width);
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
  handle.addEventListener("dblclick", () => keep(usual()));
  bindFocusKeys(handle, {
    ArrowLeft: () => keep(width - KEY_STEP),
    ArrowRight: () => keep(width + KEY_STEP),
    Home: () => keep(usual()),
  });
  grid.addEventListener("views", restore);
  restore();
}
