// What belongs to an assigned stretch of a recording. The server's `annotation/stretches.py` has the same rule.

/**
 * @typedef {[start: number, end: number]} Stretch
 * @typedef {{ start: number, end: number, range: any }} Extent
 * @typedef {{ line(id: string): { start: number } | undefined }} Lines
 */

/**
 * A line belongs to the stretch in which it starts, so that no sentence is cut in two.
 * @param {Stretch} stretch
 * @param {number} time
 */
export function includesTime([start, end], time) {
  return start <= time && time < end;
}

/**
 * @param {Stretch} stretch
 * @param {Extent} extent
 * @param {Lines} lines
 */
export function liesWithin(stretch, extent, lines) {
  const starts = lineStarts(extent, lines);
  if (starts) return starts.every((time) => includesTime(stretch, time));
  return includesTime(stretch, extent.start) && extent.end <= stretch[1];
}

/**
 * @param {Stretch} stretch
 * @param {Extent} extent
 * @param {Lines} lines
 */
export function reachesInto([start, end], extent, lines) {
  const starts = lineStarts(extent, lines);
  const [first, last] = starts ?? [extent.start, extent.end];
  return first < end && (start <= first || (starts ? start <= last : start < last));
}

/**
 * When a span's first and last lines start. Undefined if it is on no words.
 * @param {Extent} extent
 * @param {Lines} lines
 */
function lineStarts({ range }, lines) {
  const [first, last] = [lines.line(range?.start_line_id), lines.line(range?.end_line_id)];
  return first && last && [first.start, last.start];
}
