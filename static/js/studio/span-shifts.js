// Where a span's bounds go when its lines are corrected. The server works out the same, and has the last word.

import { alignWords, textOf } from "./corrections.js";
import { toCodePoints } from "./text.js";
import { comparePositions, endOf } from "./text-ranges.js";

/**
 * @import { Line, Word } from "./types.js"
 * @typedef {{ line: Line, offset: number }} Position
 * @typedef {{ from(position: Position): Position, to(position: Position): Position }} Shifter
 */

/**
 * Gives each of the `old` lines the functions that map a span's bounds from it into the `lines` that replace them.
 * @param {Line[]} old
 * @param {Line[]} lines
 * @returns {[Line, Shifter][]}
 */
export function shiftersFor(old, lines) {
  const sameText = (/** @type {Line} */ line, /** @type {Line[]} */ others) =>
    others.find(({ id, text }) => id === line.id && text === line.text);
  const changed = wordShifter(
    old.filter((line) => !sameText(line, lines)),
    lines.filter((line) => !sameText(line, old)),
  );
  // A bound in a deleted line moves to the edge of the neighbour that was kept with it.
  const gap = sameText(old[0], lines) ? endOfLine(lines[0]) : { line: lines[0], offset: 0 };
  return old.map((line) => {
    const kept = sameText(line, lines);
    const stay = (/** @type {Position} */ { offset }) => ({ line: /** @type {Line} */ (kept), offset });
    return [line, kept ? { from: stay, to: stay } : (changed ?? { from: () => gap, to: () => gap })];
  });
}

/** @param {Line} line */
function endOfLine(line) {
  return { line, offset: toCodePoints(line.text) };
}

/**
 * @param {Line[]} old
 * @param {Line[]} lines
 * @returns {Shifter | undefined}
 */
function wordShifter(old, lines) {
  if (!lines.length) return undefined;
  const pairs = alignWords(old, lines).filter(({ oldWords, newWords }) => oldWords.length && newWords.length);
  return {
    from(position) {
      const pair = pairs.find(({ oldWords }) => comparePositions(endOf(oldWords.at(-1)), position) > 0);
      return pair ? (withinWord(pair, position) ?? pair.newWords[0]) : endOfLine(lines[lines.length - 1]);
    },
    to(position) {
      const pair = pairs.findLast(({ oldWords }) => comparePositions(oldWords[0], position) < 0);
      return pair ? (withinWord(pair, position) ?? endOf(pair.newWords.at(-1))) : { line: lines[0], offset: 0 };
    },
  };
}

/**
 * @param {{ oldWords: Word[], newWords: Word[] }} pair
 * @param {Position} position
 */
function withinWord({ oldWords: [old], newWords: [word] }, position) {
  const inset = position.offset - old.offset;
  const isInside = old.line === position.line && inset > 0 && position.offset < old.stop;
  return isInside && textOf(old) === textOf(word) ? { line: word.line, offset: word.offset + inset } : undefined;
}
