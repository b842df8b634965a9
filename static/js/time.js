// @ts-nocheck
// Arithmetic on times. Nothing here touches the page.

export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** `1:02:03`, or `2:03.5` with one decimal. */
export function formatTime(seconds, decimals = 0) {
  const [whole, fraction] = (decimals ? seconds.toFixed(decimals) : String(Math.floor(seconds))).split(".");
  const twoDigits = (number) => String(number).padStart(2, "0");
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  return `${hours ? `${hours}:${twoDigits(minutes)}` : minutes}:${twoDigits(whole % 60)}${fraction ? `.${fraction}` : ""}`;
}

/** The inverse of `formatTime`. NaN if the text is not a time. */
export function parseTime(text) {
  if (!/^(\d+:){0,2}\d+([.,]\d*)?$/.test(text.trim())) return Number.NaN;
  return text.split(":").reduce((sum, part) => sum * 60 + Number(part.replace(",", ".")), 0);
}

export function formatPeriod(start, end, decimals = 0) {
  return `${formatTime(start, decimals)} – ${formatTime(end, decimals)}`;
}

/** The index of the last item whose `key` is at most `value`, or -1. */
export function lastAtOrBefore(items, key, value) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (items[middle][key] <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
