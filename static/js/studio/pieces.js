// Ways to cut a line into pieces: `{line, offset, stop}`. A piece also serves as the place where it starts.

import { toPoints } from "./text.js";

const UNSPACED = /[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]/;
const knownWords = new WeakMap();

/** Words keep their punctuation, and have the times at which they `start` and `end`. */
export function words(line) {
  if (!knownWords.has(line)) {
    const bounds = [...line.text.matchAll(/\S+/g)].flatMap((run) => wordsOfRun(run[0], run.index));
    const timed = (word) => ({
      ...word,
      start: timesAt(word).start,
      end: timesAt({ line, offset: word.stop - 1 }).end,
    });
    knownWords.set(
      line,
      bounds.map(([from, to]) => timed(piece(line, from, to))),
    );
  }
  return knownWords.get(line);
}

/** What a reader takes for one character, such as a joined emoji or a letter with its accents. */
export function characters(line) {
  return [...new Intl.Segmenter().segment(line.text)]
    .filter(({ segment }) => segment.trim())
    .map(({ segment, index }) => piece(line, index + Number(segment[0] === " "), index + segment.length));
}

export function wholeLine(line) {
  return line.text ? [piece(line, 0, line.text.length)] : [];
}

/** When the character at a place is spoken: with its word, or else at its share of the line's time. */
export function timesAt({ line, offset }) {
  if (line.words.length) {
    const [, , start, end] = line.words.findLast(([begin]) => begin <= offset) ?? line.words[0];
    return { start, end };
  }
  const pace = (line.end - line.start) / (toPoints(line.text) || 1);
  const at = (share) => Math.round((line.start + share * pace) * 1000) / 1000;
  return { start: at(offset), end: at(offset + 1) };
}

/** `from` and `to` count UTF-16 units. */
export function piece(line, from, to) {
  return { line, offset: toPoints(line.text, from), stop: toPoints(line.text, to) };
}

function wordsOfRun(run, index) {
  const segments = UNSPACED.test(run) ? [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(run)] : [];
  const later = segments.filter((segment) => segment.isWordLike).slice(1);
  const starts = [0, ...later.map((segment) => segment.index)];
  return starts.map((start, number) => [index + start, index + (starts[number + 1] ?? run.length)]);
}
