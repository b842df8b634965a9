// Which suggestions a span has taken. The server's export of the open ones decides in the same way.

import { lastAtOrBefore } from "../time.js";
import { toCodePoints } from "./text.js";

/**
 * @import { Extent, Line, Span, TextRange } from "./types.js"
 * @typedef {{ start: number, end: number }} Interval
 */

/** @type {WeakMap<Line[], number[]>} */
const lineStartsCache = new WeakMap();

/**
 * Those of which no span covers most: of their words or, if they have none in the transcript, of their time.
 * @template {{ extent: Extent, textRange?: TextRange }} T
 * @param {T[]} suggestions
 * @param {{ lines: Line[], spans: Span[], textRangeOf(extent: Extent): TextRange | undefined }} contents
 */
export function uncovered(suggestions, contents) {
  if (!suggestions.length) return suggestions;
  const starts = lineStarts(contents.lines);
  const offsets = (/** @type {TextRange} */ { from, to }) => ({
    start: starts[from.line.index] + from.offset,
    end: starts[to.line.index] + to.offset,
  });
  const times = contents.spans.map(({ extent }) => extent);
  const words = times.map((extent) => contents.textRangeOf(extent)).filter((each) => each !== undefined);
  const [inWords, inTime] = [coverTest(words.map(offsets)), coverTest(times)];
  return suggestions.filter(({ extent, textRange }) => !(textRange ? inWords(offsets(textRange)) : inTime(extent)));
}

/**
 * Returns a test of whether one of the `intervals` covers most of another.
 * @param {Interval[]} intervals
 */
function coverTest(intervals) {
  let reach = -Infinity;
  // One that lies within another never covers more than it. The rest are in order of both start and end.
  const outer = intervals
    .sort((a, b) => a.start - b.start)
    .filter(({ end }) => {
      const isOuter = end > reach;
      reach = Math.max(reach, end);
      return isOuter;
    });
  return (/** @type {Interval} */ { start, end }) => {
    const middle = (start + end) / 2;
    for (let at = lastAtOrBefore(outer, "start", middle); outer[at]?.end >= middle; at--) {
      const shared = Math.min(outer[at].end, end) - Math.max(outer[at].start, start);
      if (start === end || shared > (end - start) / 2) return true;
    }
    return false;
  };
}

/**
 * Where each line would start in the whole transcript's text.
 * @param {Line[]} lines
 */
function lineStarts(lines) {
  const starts = lineStartsCache.get(lines) ?? [0];
  for (const { text } of lines.slice(starts.length - 1))
    starts.push(starts[starts.length - 1] + toCodePoints(text) + 1);
  lineStartsCache.set(lines, starts);
  return starts;
}
