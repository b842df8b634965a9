// @ts-nocheck
// A position is `{line, offset}`, and a text range runs `{from, to}` positions. `tokenize` comes from tokens.js.

import { lastAtOrBefore } from "../time.js";
import { slicePoints } from "./text.js";
import { timesAt, words } from "./tokens.js";

export function comparePositions(a, b) {
  return a.line.index - b.line.index || a.offset - b.offset;
}

export function endOf(token) {
  return token && { line: token.line, offset: token.stop };
}

export function rangeBetween(from, to) {
  return from && to && comparePositions(from, to) < 0 ? { from, to } : undefined;
}

export function rangeOf(token) {
  return rangeBetween(token, endOf(token));
}

export function contains(outer, inner) {
  return comparePositions(outer.from, inner.from) <= 0 && comparePositions(inner.to, outer.to) <= 0;
}

/** The first token that ends after a position. */
export function tokenAfter(lines, position, tokenize) {
  for (let index = position?.line.index; index < lines.length; index++) {
    const found = tokenize(lines[index]).find((token) => comparePositions(endOf(token), position) > 0);
    if (found) return found;
  }
}

/** The last token that starts before a position. */
export function tokenBefore(lines, position, tokenize) {
  for (let index = position?.line.index; index >= 0; index--) {
    const found = tokenize(lines[index]).findLast((token) => comparePositions(token, position) < 0);
    if (found) return found;
  }
}

/** The range of the whole tokens that a range touches, if there are any. */
export function snapToTokens(lines, { from, to }, tokenize) {
  return rangeBetween(tokenAfter(lines, from, tokenize), endOf(tokenBefore(lines, to, tokenize)));
}

/** Move the `bound` "from" or "to" by one token. Undefined if the text runs out or the range would be empty. */
export function nudgeBound(lines, { from, to }, bound, forward, tokenize) {
  const [after, before] = [tokenAfter, tokenBefore].map((find) => (position) => find(lines, position, tokenize));
  return bound === "from"
    ? rangeBetween(forward ? after(endOf(after(from))) : before(from), to)
    : rangeBetween(from, endOf(forward ? after(to) : before(before(to))));
}

/** The range of the words that are mostly spoken between two times. */
export function spokenDuring(lines, start, end) {
  const near = lines.slice(Math.max(0, lastAtOrBefore(lines, "start", start)), lastAtOrBefore(lines, "start", end) + 1);
  const isDuring = (word) => 2 * start <= word.start + word.end && word.start + word.end <= 2 * end;
  const spoken = near.flatMap(words).filter(isDuring);
  return rangeBetween(spoken[0], endOf(spoken.at(-1)));
}

/** A text range in the form that a span stores. */
export function extentOf(lines, { from, to }) {
  const partOf = (line) =>
    slicePoints(line.text, line === from.line ? from.offset : 0, line === to.line ? to.offset : undefined);
  const covered = lines.slice(from.line.index, to.line.index + 1);
  const { start } = timesAt(from);
  const { end } = timesAt({ line: to.line, offset: to.offset - 1 });
  const range = {
    start_line_id: from.line.id,
    start_offset: from.offset,
    end_line_id: to.line.id,
    end_offset: to.offset,
  };
  return { start, end: Math.max(start, end), quote: covered.map(partOf).join(" "), range };
}
