export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** `1:02:03`, or `2:03.5` with one decimal. */
export function clock(seconds, decimals = 0) {
  const [whole, fraction] = (decimals ? seconds.toFixed(decimals) : String(Math.floor(seconds))).split(".");
  const two = (number) => String(number).padStart(2, "0");
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}${fraction ? `.${fraction}` : ""}`;
}
