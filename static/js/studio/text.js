// Arithmetic on text. Stored offsets count code points, while the DOM counts UTF-16 units.

import { lastAtOrBefore } from "./timing.js";

export function toUnits(text, points) {
  return [...text].slice(0, points).join("").length;
}

export function toPoints(text, units) {
  return [...text.slice(0, units)].length;
}

export function wordNear({ line, offset }) {
  return line.words[Math.max(0, lastAtOrBefore(line.words, "offset", offset))];
}

/** The whole words that lie at least partly between two places, as a span's range and times. */
export function wordsBetween(lines, from, to) {
  const touched = lines.slice(from.line.index, to.line.index + 1).flatMap((line) =>
    line.words
      .filter((word) => line !== from.line || word.stop > from.offset)
      .filter((word) => line !== to.line || word.offset < to.offset)
      .map((word) => ({ line, word })),
  );
  if (!touched.length) return undefined;
  const [first, last] = [touched[0], touched.at(-1)];
  const quote = lines
    .slice(first.line.index, last.line.index + 1)
    .map((line) =>
      [...line.text]
        .slice(line === first.line ? first.word.offset : 0, line === last.line ? last.word.stop : undefined)
        .join(""),
    )
    .join(" ");
  const range = {
    start_line_id: first.line.id,
    start_offset: first.word.offset,
    end_line_id: last.line.id,
    end_offset: last.word.stop,
    quote,
  };
  return { range, quote, start: first.word.start, end: last.word.end };
}
