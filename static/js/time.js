// Arithmetic on times. Nothing here touches the page.

export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** `1:02:03`, or `2:03.5` with one decimal. */
export function clock(seconds, decimals = 0) {
  const [whole, fraction] = (decimals ? seconds.toFixed(decimals) : String(Math.floor(seconds))).split(".");
  const two = (number) => String(number).padStart(2, "0");
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}${fraction ? `.${fraction}` : ""}`;
}

export function period(start, end) {
  return `${clock(start)} – ${clock(end)}`;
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
