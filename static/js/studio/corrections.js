// Corrections, and the lines that they make.

import { newId } from "../api.js";
import { commonSubsequence } from "./alignment.js";
import { normalise, slicePoints } from "./text.js";
import { words } from "./tokens.js";
import { fillTimes, share } from "./word-times.js";

/** @import { Correction, Line, SeenLine, Word } from "./types.js" */

/**
 * The corrections that turn one transcript into another. Each begins at a line that both have, so a line is added
 * or deleted together with the one before it.
 * @param {Line[]} old
 * @param {Line[]} lines
 * @returns {Correction[]}
 */
export function correctionsBetween(old, lines) {
  const [before, after] = [cutAtCommonLines(old, lines), cutAtCommonLines(lines, old)];
  return before.flatMap((run, index) => {
    if (run.length === after[index].length && run.every((line, number) => line === after[index][number])) return [];
    const [previous, next] = [before[index - 1]?.at(-1), before[index + 1]?.[0]];
    return {
      before: run.map(asSeen),
      after: after[index].map((line) => ({ ...asSeen(line), words: line.words })),
      previous: previous ? asSeen(previous) : null,
      next: next ? asSeen(next) : null,
    };
  });
}

/**
 * @param {Line[]} lines
 * @param {Line[]} others
 */
function cutAtCommonLines(lines, others) {
  const ids = new Set(others.map((line) => line.id));
  const starts = lines.flatMap((line, index) => (ids.has(line.id) ? index : [])).slice(1);
  return [0, ...starts].map((start, number) => lines.slice(start, starts[number]));
}

/**
 * @param {SeenLine} line
 * @returns {SeenLine}
 */
function asSeen({ id, text, speaker, start, end }) {
  return { id, text, speaker, start, end };
}

/**
 * Where in `lines` a correction goes, or -1 if anything that it replaces has changed. The server checks the same.
 * @param {Line[]} lines
 * @param {Correction} correction
 */
export function placeOf(lines, { before, after, next }) {
  const first = before.length ? lines.findIndex(({ id }) => id === before[0].id) : 0;
  const following = lines[first + before.length];
  const isUnchanged = (/** @type {SeenLine} */ seen, /** @type {number} */ number) =>
    Object.entries(seen).every(([name, value]) => lines[first + number]?.[/** @type {"id"} */ (name)] === value);
  const added = after.filter((line) => !before.some(({ id }) => id === line.id));
  const fits =
    first >= 0 &&
    before.every(isUnchanged) &&
    !added.some((line) => lines.some(({ id }) => id === line.id)) &&
    (after.length <= before.length || next === undefined || next?.id === following?.id) &&
    ((before.length && after.length) || (first === 0 && !following));
  return fits ? first : -1;
}

/**
 * The transcript with `texts` in the place of some consecutive lines. An empty text makes no line.
 * Words keep their times.
 * @param {Line[]} lines
 * @param {Line[]} old
 * @param {string[]} texts
 */
export function rewritten(lines, old, texts) {
  const first = lines.indexOf(old[0]);
  const [{ speaker, start }, { end }] = [old[0], old[old.length - 1]];
  const kept = texts.map(normalise).filter(Boolean);
  /** @type {Line[]} */
  const drafts = kept.map((text, index) => ({ id: old[index]?.id ?? newId(), text, speaker, start, end, words: [] }));
  const periods = alignWords(old, drafts).flatMap(({ oldWords, newWords }) =>
    oldWords.length
      ? share(oldWords[0].start, oldWords[oldWords.length - 1].end, newWords.length)
      : newWords.map(() => undefined),
  );
  // Joined lines need their words' times even where these are estimates, or the pause between them would be lost.
  const keepsWords = old.length > 1 || old[0].words.length > 0;
  const around = { start: lines[first - 1]?.end ?? 0, end: lines[first + old.length]?.start ?? Infinity };
  const times = fillTimes(periods, keepsWords ? around : { start, end });
  const replacement = drafts.map((draft, index) => {
    const timed = withWordTimes(draft, times.splice(0, words(draft).length));
    if (index === 0) timed.start = Math.min(start, timed.start);
    if (index === drafts.length - 1) timed.end = Math.max(end, timed.end);
    return keepsWords ? timed : { ...timed, words: [] };
  });
  return lines.toSpliced(first, old.length, ...replacement);
}

/**
 * The line with a period for each of its words. It lasts as long as they do.
 * @param {Line} line
 * @param {{ start: number, end: number }[]} periods
 * @returns {Line}
 */
export function withWordTimes(line, periods) {
  /** @type {Word[]} */
  const own = words(line);
  const timed = own.map(({ offset, stop }, number) => [offset, stop, periods[number].start, periods[number].end]);
  return { ...line, start: periods[0].start, end: Math.max(...periods.map(({ end }) => end)), words: timed };
}

/** @param {Word} word */
export function textOf({ line, offset, stop }) {
  return slicePoints(line.text, offset, stop);
}

/**
 * Pairs each run of old words with the new words in its place.
 * @param {Line[]} old
 * @param {Line[]} lines
 */
export function alignWords(old, lines) {
  /** @type {Word[][]} */
  const [oldWords, newWords] = [old.flatMap(words), lines.flatMap(words)];
  const comparable = (/** @type {Word} */ word) => textOf(word).toLowerCase().replace(/\p{P}/gu, "");
  /** @type {{ oldWords: Word[], newWords: Word[] }[]} */
  const pairs = [];
  let [i, j] = [0, 0];
  const take = (/** @type {number} */ oldCount, /** @type {number} */ newCount) => {
    pairs.push({ oldWords: oldWords.slice(i, i + oldCount), newWords: newWords.slice(j, j + newCount) });
    [i, j] = [i + oldCount, j + newCount];
  };
  const matches = commonSubsequence(oldWords.map(comparable), newWords.map(comparable));
  for (const [nextOld, nextNew] of [...matches, [oldWords.length, newWords.length]]) {
    if (nextOld - i !== nextNew - j) take(nextOld - i, nextNew - j);
    while (i <= nextOld && i < oldWords.length) take(1, 1);
  }
  return pairs;
}
