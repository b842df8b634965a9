import { correctionsBetween, placeOf } from "./corrections.js";
import { mergeCorrection, mergeSpeaker } from "./merge-lines.js";
import { mergeSpan } from "./merge-spans.js";

/** @import { Clash, Edit, Line, Side, Span, SpanChange } from "./types.js" */

/**
 * The same edit, made on the contents as they are now. It keeps all that others have done since its author saw them.
 * Where both changed the same thing, that is listed in `clashes`, and the `preferred` side wins.
 * @param {{ lines: Line[], span(id: string): Span | undefined }} contents
 * @param {Edit} edit
 * @param {Side} preferred
 * @returns {{ edit: Edit & Required<Omit<Edit, "dismissals">>, clashes: Clash[] }}
 */
export function merge(contents, edit, preferred = "theirs") {
  const { corrections = [], speakers = [], spans = [] } = edit;
  /** @type {Clash[]} */
  const clashes = [];
  let { lines } = contents;
  const fits = corrections.every((correction) => placeOf(lines, correction) >= 0);
  for (const correction of fits ? [] : corrections) {
    const merged = mergeCorrection(lines, correction, preferred);
    lines = merged.lines;
    clashes.push(...merged.clashes);
  }
  // Undoing a correction also puts spans back exactly. If anything has changed, they just move with their words.
  const canPutBack = (/** @type {SpanChange} */ { id, seen }) =>
    fits && (!seen || JSON.stringify(seen.extent) === JSON.stringify(contents.span(id)?.extent));
  const changes = {
    speakers: speakers.map((change) => mergeSpeaker(contents.lines, change, preferred)),
    spans: (corrections.length ? spans.filter(canPutBack) : spans).map((change) =>
      mergeSpan(contents.span(change.id), change, corrections.length ? "theirs" : preferred),
    ),
  };
  for (const each of [...changes.speakers, ...(corrections.length ? [] : changes.spans)]) clashes.push(...each.clashes);
  return {
    edit: {
      ...edit,
      corrections: fits ? corrections : correctionsBetween(contents.lines, lines),
      speakers: changes.speakers.flatMap(({ change }) => (change.line_ids.length ? change : [])),
      spans: changes.spans.flatMap(({ change }) => change ?? []),
    },
    clashes,
  };
}
