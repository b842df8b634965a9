// A place is `{line, offset}`, and a stretch runs `{from, to}` two places. `cutter` is one of those in pieces.js.

import { lastAtOrBefore } from "../time.js";
import { timesAt, words } from "./pieces.js";
import { cut } from "./text.js";

export function compare(one, other) {
  return one.line.index - other.line.index || one.offset - other.offset;
}

export function endOf(piece) {
  return piece && { line: piece.line, offset: piece.stop };
}

export function between(from, to) {
  return from && to && compare(from, to) < 0 ? { from, to } : undefined;
}

export function over(piece) {
  return between(piece, endOf(piece));
}

export function contains(outer, inner) {
  return compare(outer.from, inner.from) <= 0 && compare(inner.to, outer.to) <= 0;
}

/** The first piece that ends after a place. */
export function pieceAfter(lines, place, cutter) {
  for (let index = place?.line.index; index < lines.length; index++) {
    const found = cutter(lines[index]).find((piece) => compare(endOf(piece), place) > 0);
    if (found) return found;
  }
}

/** The last piece that starts before a place. */
export function pieceBefore(lines, place, cutter) {
  for (let index = place?.line.index; index >= 0; index--) {
    const found = cutter(lines[index]).findLast((piece) => compare(piece, place) < 0);
    if (found) return found;
  }
}

/** The whole pieces that a stretch touches, if there are any. */
export function snap(lines, { from, to }, cutter) {
  return between(pieceAfter(lines, from, cutter), endOf(pieceBefore(lines, to, cutter)));
}

/** Move the `bound` "from" or "to" by one piece. Nothing, if the text or the stretch would run out. */
export function nudge(lines, { from, to }, bound, forward, cutter) {
  const [after, before] = [pieceAfter, pieceBefore].map((find) => (place) => find(lines, place, cutter));
  return bound === "from"
    ? between(forward ? after(endOf(after(from))) : before(from), to)
    : between(from, endOf(forward ? after(to) : before(before(to))));
}

/** The words that are mostly spoken between two times. */
export function spokenDuring(lines, start, end) {
  const near = lines.slice(Math.max(0, lastAtOrBefore(lines, "start", start)), lastAtOrBefore(lines, "start", end) + 1);
  const spoken = near
    .flatMap(words)
    .filter((word) => 2 * start <= word.start + word.end && word.start + word.end <= 2 * end);
  return between(spoken[0], endOf(spoken.at(-1)));
}

/** A stretch as a span stores it. */
export function extentOf(lines, { from, to }) {
  const quote = lines
    .slice(from.line.index, to.line.index + 1)
    .map((line) => cut(line.text, line === from.line ? from.offset : 0, line === to.line ? to.offset : undefined))
    .join(" ");
  const { start } = timesAt(from);
  const { end } = timesAt({ line: to.line, offset: to.offset - 1 });
  const range = {
    start_line_id: from.line.id,
    start_offset: from.offset,
    end_line_id: to.line.id,
    end_offset: to.offset,
  };
  return { start, end: Math.max(start, end), quote, range };
}
