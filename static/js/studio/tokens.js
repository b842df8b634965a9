// @ts-nocheck
// Ways to split a line into tokens: `{line, offset, stop}`. A token also serves as the position where it starts.

import { toCodePoints } from "./text.js";

const UNSPACED = /[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]/;
const wordCache = new WeakMap();

/** Words keep their punctuation, and have the times at which they `start` and `end`. */
export function words(line) {
  if (!wordCache.has(line)) {
    const bounds = [...line.text.matchAll(/\S+/g)].flatMap((run) => wordsOfRun(run[0], run.index));
    const timed = (word) => ({
      ...word,
      start: timesAt(word).start,
      end: timesAt({ line, offset: word.stop - 1 }).end,
    });
    const tokens = bounds.map(([from, to]) => makeToken(line, from, to));
    wordCache.set(line, tokens.map(timed));
  }
  return wordCache.get(line);
}

/** What a reader takes for one character, such as a joined emoji or a letter with its accents. */
export function characters(line) {
  return [...new Intl.Segmenter().segment(line.text)]
    .filter(({ segment }) => segment.trim())
    .map(({ segment, index }) => makeToken(line, index + Number(segment[0] === " "), index + segment.length));
}

export function wholeLine(line) {
  return line.text ? [makeToken(line, 0, line.text.length)] : [];
}

/** When the character at a position is spoken: with its word, or else at its share of the line's time. */
export function timesAt({ line, offset }) {
  if (line.words.length) {
    const [, , start, end] = line.words.findLast(([begin]) => begin <= offset) ?? line.words[0];
    return { start, end };
  }
  const secondsPerCharacter = (line.end - line.start) / (toCodePoints(line.text) || 1);
  const at = (share) => Math.round((line.start + share * secondsPerCharacter) * 1000) / 1000;
  return { start: at(offset), end: at(offset + 1) };
}

/** `from` and `to` count UTF-16 units. */
export function makeToken(line, from, to) {
  return { line, offset: toCodePoints(line.text, from), stop: toCodePoints(line.text, to) };
}

function wordsOfRun(run, index) {
  const segments = UNSPACED.test(run) ? [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(run)] : [];
  const later = segments.filter((segment) => segment.isWordLike).slice(1);
  const starts = [0, ...later.map((segment) => segment.index)];
  return starts.map((start, number) => [index + start, index + (starts[number + 1] ?? run.length)]);
}
