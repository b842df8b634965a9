// @ts-nocheck
// Corrections: the lines that they make, and where the old lines' words end up.

import { newId } from "../api.js";
import { normalise, slicePoints, toCodePoints } from "./text.js";
import { comparePositions, endOf } from "./text-ranges.js";
import { words } from "./tokens.js";

/** The correction that puts `texts` in the place of some consecutive lines. Words keep their times. */
export function correctionFromTexts(old, texts) {
  const [{ speaker, start }, { end }] = [old[0], old.at(-1)];
  const drafts = texts.map(normalise).map((text, index) => {
    return { id: old[index]?.id ?? newId(), text, speaker, start, end, words: [] };
  });
  const timed = alignWords(old, drafts).flatMap(({ oldWords, newWords, from }) => {
    const [begin, finish] = oldWords.length ? [oldWords[0].start, oldWords.at(-1).end] : [from ?? start, from ?? start];
    const at = (number) => Math.round((begin + ((finish - begin) * number) / newWords.length) * 1000) / 1000;
    return newWords.map((word, number) => ({ ...word, start: at(number), end: at(number + 1) }));
  });
  // Joined lines need their words' times even where these are estimates, or the pause between them would be lost.
  const keepsWords = old.length > 1 || old[0].words.length > 0;
  const after = drafts.map((draft, index) => {
    const own = timed.filter((word) => word.line === draft);
    const first = index ? own[0].start : start;
    const last = index < drafts.length - 1 ? own.at(-1).end : end;
    const kept = keepsWords ? own.map((word) => [word.offset, word.stop, word.start, word.end]) : [];
    return { ...draft, start: first, end: Math.max(first, last), words: kept };
  });
  return correctionFromLines(old, after);
}

export function correctionFromLines(old, lines) {
  return {
    before: old.map(({ id, text }) => ({ id, text })),
    after: lines.map(({ id, text, speaker, start, end, words }) => ({ id, text, speaker, start, end, words })),
  };
}

/** Maps a span's bounds from `old` lines to the `lines` that replace them, until the server's reply does. */
export function boundShifter(old, lines) {
  const pairs = alignWords(old, lines).filter(({ oldWords, newWords }) => oldWords.length && newWords.length);
  const withinWord = ({ oldWords, newWords }, position) => {
    const same = oldWords[0].line === position.line && textOf(oldWords[0]) === textOf(newWords[0]);
    const inset = position.offset - oldWords[0].offset;
    if (!same || inset <= 0 || position.offset >= oldWords[0].stop) return undefined;
    return { line: newWords[0].line, offset: newWords[0].offset + inset };
  };
  return {
    from(position) {
      const pair = pairs.find(({ oldWords }) => comparePositions(endOf(oldWords.at(-1)), position) > 0);
      if (!pair) return { line: lines.at(-1), offset: toCodePoints(lines.at(-1).text) };
      return withinWord(pair, position) ?? pair.newWords[0];
    },
    to(position) {
      const pair = pairs.findLast(({ oldWords }) => comparePositions(oldWords[0], position) < 0);
      return pair ? (withinWord(pair, position) ?? endOf(pair.newWords.at(-1))) : { line: lines[0], offset: 0 };
    },
  };
}

function textOf({ line, offset, stop }) {
  return slicePoints(line.text, offset, stop);
}

/** Pairs each run of old words with the new words in its place, and the time `from` which those may begin. */
function alignWords(old, lines) {
  const [oldWords, newWords] = [old.flatMap(words), lines.flatMap(words)];
  const comparable = (word) => textOf(word).toLowerCase().replace(/\p{P}/gu, "");
  const pairs = [];
  let [i, j] = [0, 0];
  const take = (oldCount, newCount) => {
    const from = oldWords[i - 1]?.end;
    pairs.push({ oldWords: oldWords.slice(i, i + oldCount), newWords: newWords.slice(j, j + newCount), from });
    [i, j] = [i + oldCount, j + newCount];
  };
  const matches = longestCommonSubsequence(oldWords.map(comparable), newWords.map(comparable));
  for (const [nextOld, nextNew] of [...matches, [oldWords.length, newWords.length]]) {
    if (nextOld - i !== nextNew - j) take(nextOld - i, nextNew - j);
    while (i <= nextOld && i < oldWords.length) take(1, 1);
  }
  return pairs;
}

/** Returns pairs of indexes. */
function longestCommonSubsequence(one, other) {
  const longest = Array.from({ length: one.length + 1 }, () => new Uint16Array(other.length + 1));
  for (let i = one.length - 1; i >= 0; i--) {
    for (let j = other.length - 1; j >= 0; j--) {
      longest[i][j] = one[i] === other[j] ? longest[i + 1][j + 1] + 1 : Math.max(longest[i + 1][j], longest[i][j + 1]);
    }
  }
  const pairs = [];
  for (let i = 0, j = 0; i < one.length && j < other.length; ) {
    if (one[i] === other[j]) pairs.push([i++, j++]);
    else if (longest[i + 1][j] >= longest[i][j + 1]) i++;
    else j++;
  }
  return pairs;
}
