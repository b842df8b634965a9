// @ts-nocheck
// Stored offsets count code points, while strings and the DOM count UTF-16 units.

const ASTRAL = /[\ud800-\udfff]/;

export function toUtf16(text, points) {
  return ASTRAL.test(text) ? [...text].slice(0, points).join("").length : Math.min(points, text.length);
}

export function toCodePoints(text, units = text.length) {
  return ASTRAL.test(text) ? [...text.slice(0, units)].length : units;
}

export function slicePoints(text, offset, stop = text.length) {
  return text.slice(toUtf16(text, offset), toUtf16(text, stop));
}

/** Cleans text in the same way as the server. */
export function normalise(text) {
  const visible = text.replace(/[\xad\u200b\ufeff\p{Cs}]/gu, "");
  const spaced = visible.replace(/[\s\p{Cc}]+/gu, " ");
  return spaced.trim().normalize();
}
