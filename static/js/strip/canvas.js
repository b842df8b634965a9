// @ts-nocheck
const COLOURS = ["surface", "sunken", "line", "edge", "ink", "muted", "accent"];
const HUES = [1, 2, 3, 4, 5, 6, 7];

/** The page's colours, by name and by hue number. A canvas reads neither `var()` nor `light-dark()`. */
export function paletteOf(canvas) {
  const resolve = (name) => {
    canvas.style.color = `var(--${name})`;
    return getComputedStyle(canvas).color;
  };
  return Object.fromEntries([
    ...COLOURS.map((name) => [name, resolve(name)]),
    ...HUES.map((hue) => [hue, resolve(`hue-${hue}`)]),
    ["font", getComputedStyle(canvas).fontFamily],
  ]);
}

/** Draws in CSS pixels, at the screen's own resolution. */
export function clearedContext(canvas, width, height) {
  const [columns, rows] = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== columns || canvas.height !== rows) Object.assign(canvas, { width: columns, height: rows });
  const context = canvas.getContext("2d");
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width + 1, height + 1);
  return context;
}

/** Call back when the colour scheme changes, or the window moves to a screen of another density. */
export function onScreenChange(callback) {
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", callback);
  const watchDensity = () => {
    const changed = () => {
      callback();
      watchDensity();
    };
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", changed, { once: true });
  };
  watchDensity();
}
