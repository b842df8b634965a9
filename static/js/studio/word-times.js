// When the words of a corrected line were spoken.

import { words } from "./tokens.js";

/**
 * @import { Line, SeenLine } from "./types.js"
 * @typedef {{ start: number, end: number }} Period
 */

const SECONDS_PER_WORD = 0.4;
const MIN_SECONDS_PER_WORD = 0.1;

/** @param {number} seconds */
const toMilliseconds = (seconds) => Math.round(seconds * 1000) / 1000;

/**
 * Shares a period equally between `count` words. Where speakers overlap, `end` may lie before `start`.
 * @param {number} start
 * @param {number} end
 * @param {number} count
 * @returns {Period[]}
 */
export function share(start, end, count) {
  const seconds = Math.max(0, end - start);
  const at = (/** @type {number} */ number) => toMilliseconds(start + (seconds * number) / count);
  return Array.from({ length: count }, (_, number) => ({ start: at(number), end: at(number + 1) }));
}

/** @param {string} text */
export function secondsToSay(text) {
  return SECONDS_PER_WORD * Math.max(1, words({ text, words: [], start: 0, end: 0 }).length);
}

/**
 * Gives a time to each word of a line that has none: in the pause where it was typed or, if that is too short,
 * out of its neighbours' time. `room` runs from the end of the line before to the start of the line after.
 * @param {(Period | undefined)[]} periods
 * @param {Period} room
 * @returns {Period[]}
 */
export function fillTimes(periods, room) {
  const filled = [...periods];
  for (let from = filled.indexOf(undefined); from >= 0; from = filled.indexOf(undefined, from)) {
    const timed = filled.findIndex((period, index) => index > from && period);
    const count = (timed < 0 ? filled.length : timed) - from;
    const [left, right] = [filled[from - 1], filled[from + count]];
    const [start, end] = [left?.end ?? room.start, right?.start ?? room.end];
    const seconds = Math.min(end - start, count * SECONDS_PER_WORD);
    if (seconds >= count * MIN_SECONDS_PER_WORD) {
      const begin = right && !left ? end - seconds : start;
      filled.splice(from, count, ...share(begin, begin + seconds, count));
    } else {
      const sharing = count + Number(Boolean(left)) + Number(Boolean(right));
      const begin = left?.start ?? Math.min(start, end);
      filled.splice(left ? from - 1 : from, sharing, ...share(begin, right?.end ?? Math.max(start, end), sharing));
    }
  }
  return /** @type {Period[]} */ (filled);
}

/**
 * The line at other times, with its words stretched to fit.
 * @param {Line} line
 * @param {Period} period
 * @returns {Line}
 */
export function retimed(line, { start, end }) {
  const scale = (end - start) / (line.end - line.start);
  const moved = (/** @type {number} */ time) =>
    Math.min(end, Math.max(start, toMilliseconds(start + (time - line.start) * scale)));
  const stretched = line.words.map(([offset, stop, from, to]) => [offset, stop, moved(from), moved(to)]);
  return { ...line, start, end, words: Number.isFinite(scale) ? stretched : [] };
}
