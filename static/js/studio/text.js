// Stored offsets count code points, while strings and the DOM count UTF-16 units.

const ASTRAL = /[\ud800-\udfff]/;

export function toUnits(text, points) {
  return ASTRAL.test(text) ? [...text].slice(0, points).join("").length : Math.min(points, text.length);
}

export function toPoints(text, units = text.length) {
  return ASTRAL.test(text) ? [...text.slice(0, units)].length : units;
}

export function cut(text, offset, stop = text.length) {
  return text.slice(toUnits(text, offset), toUnits(text, stop));
}

/** Text as the server keeps it. */
export function normalise(text) {
  const visible = text.replace(/[\xad\u200b\ufeff\p{Cs}]/gu, "");
  return visible
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim()
    .normalize();
}

export function counted(count, noun) {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** `toLocaleString` takes 30 ms to wake. */
export function grouped(number) {
  return String(number).replace(/\B(?=(\d{3})+$)/g, ",");
}
