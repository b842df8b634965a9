// Where a span's bounds go when its lines are corrected. The server works out the same, and has the last word.

import { alignWords, textOf } from "./corrections.js";
import { stretchOf } from "./merge-lines.js";
import { toCodePoints } from "./text.js";
import { comparePositions, endOf, rangeBetween } from "./text-ranges.js";

/**
 * @import { Line, TextRange, Word } from "./types.js"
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

/**
 * Where the words of a range on earlier lines are now, if anywhere. It is the same object if its lines are unchanged.
 * @param {{ lines: Line[], line(id: string): { index: number } | undefined }} contents
 * @param {TextRange} textRange
 * @returns {TextRange | undefined}
 */
export function followWords(contents, textRange) {
  const { lines } = contents;
  const isKept = (/** @type {keyof TextRange} */ bound) => lines[textRange[bound].line.index] === textRange[bound].line;
  if (isKept("from") && isKept("to")) return textRange;
  const shifted = (/** @type {keyof TextRange} */ bound) => {
    const position = textRange[bound];
    if (isKept(bound)) return position;
    const [first, stop] = stretchOf(lines, [position.line]);
    const successors = lines.slice(contents.line(position.line.id)?.index ?? first, stop);
    return successors.length ? shiftersFor([position.line], successors)[0][1][bound](position) : undefined;
  };
  return rangeBetween(shifted("from"), shifted("to"));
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
