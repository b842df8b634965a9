// Carries corrections and changes of speaker over to a transcript that has changed since they were made.

import { formatPeriod } from "../time.js";
import { placeOf } from "./corrections.js";
import { mergeText } from "./merge-text.js";
import { retimed } from "./word-times.js";

/** @import { Clash, Correction, Line, SeenLine, Side, SpeakerChange } from "./types.js" */

/**
 * @param {Line[]} lines
 * @param {Correction} correction
 * @param {Side} preferred
 * @returns {{ lines: Line[], clashes: Clash[] }}
 */
export function mergeCorrection(lines, correction, preferred) {
  const { before, after, previous, next } = correction;
  const place = placeOf(lines, correction);
  if (place >= 0) return { lines: lines.toSpliced(place, before.length, ...after), clashes: [] };
  if (before.length === 1 && after.length === 1 && before[0].text === after[0].text) {
    return mergeTimes(lines, before[0], after[0], preferred);
  }
  const [earlier, base, later] = [previous ? [previous] : [], before, next ? [next] : []].map((some) =>
    some.map((seen) => ({ ...after[0], ...seen, words: [] })),
  );
  const seen = [...earlier, ...base, ...later];
  const [first, stop] = stretchOf(lines, seen.length ? seen : after);
  const versions = { base: seen, mine: [...earlier, ...after, ...later], theirs: lines.slice(first, stop) };
  const merged = mergeText(versions, preferred);
  return { lines: lines.toSpliced(first, stop - first, ...merged.lines), clashes: merged.clashes };
}

/**
 * The indexes between which some lines are now, whole or in other lines. Splits and joins keep their times.
 * @param {Line[]} lines
 * @param {SeenLine[]} seen
 */
export function stretchOf(lines, seen) {
  const holdsSome = (/** @type {Line} */ line) =>
    seen.some(({ id, start, end }) => id === line.id || (line.start < end && start < line.end));
  const first = lines.findIndex(holdsSome);
  if (first >= 0) return [first, lines.findLastIndex(holdsSome) + 1];
  const place = lines.findLastIndex(({ start }) => start <= seen[0].start) + 1;
  return [place, place];
}

/**
 * @param {Line[]} lines
 * @param {SeenLine} seen
 * @param {Line} mine
 * @param {Side} preferred
 * @returns {{ lines: Line[], clashes: Clash[] }}
 */
function mergeTimes(lines, seen, mine, preferred) {
  const index = lines.findIndex(({ id }) => id === seen.id);
  const clash = { before: `“${seen.text}”`, mine: formatPeriod(mine.start, mine.end, 1) };
  if (index < 0) return { lines, clashes: [{ ...clash, theirs: "no longer a line of its own", impossible: true }] };
  const theirs = lines[index];
  const bounds = /** @type {const} */ (["start", "end"]);
  const [start, end] = bounds.map((bound) => (mine[bound] === seen[bound] ? theirs[bound] : mine[bound]));
  const bothSet = bounds.some((bound) => new Set([seen[bound], mine[bound], theirs[bound]]).size === 3);
  if (!bothSet && start < end) return { lines: lines.with(index, retimed(theirs, { start, end })), clashes: [] };
  return {
    lines: preferred === "mine" ? lines.with(index, retimed(theirs, mine)) : lines,
    clashes: [{ ...clash, theirs: formatPeriod(theirs.start, theirs.end, 1) }],
  };
}

/**
 * The change also goes to what has been split off its lines.
 * @param {Line[]} lines
 * @param {SpeakerChange} change
 * @param {Side} preferred
 * @returns {{ change: SpeakerChange, clashes: Clash[] }}
 */
export function mergeSpeaker(lines, { speaker, line_ids, seen }, preferred) {
  const indexes = new Map(lines.map((line, index) => [line.id, index]));
  /** @type {Map<Line, boolean>} whether each line that now holds the words has another person's speaker */
  const targets = new Map();
  for (const [number, id] of line_ids.entries()) {
    const own = lines[indexes.get(id) ?? -1];
    if (!own && !seen) continue;
    const [old, start, end] = seen?.[number] ?? [own?.speaker, own?.start, own?.end];
    const isWithin = (/** @type {Line} */ line) => start <= line.start && line.end <= end;
    const overlaps = (/** @type {Line} */ line) => line.start < end && start < line.end;
    // Someone else may speak at the same time, so the time alone does not say which lines hold the words.
    const near =
      own?.end >= end ? [] : lines.filter(own ? (line) => isWithin(line) && line.start >= own.end : overlaps);
    const same = near.filter((line) => line.speaker === old);
    for (const line of own ? [own, ...same] : same.length ? same : near) {
      const hasOthersWords = line !== own && !isWithin(line) && !line_ids.includes(line.id);
      if (line.speaker !== speaker) targets.set(line, line.speaker !== old || hasOthersWords);
    }
  }
  const chosen = [...targets].flatMap(([line, clashes]) => (clashes && preferred === "theirs" ? [] : line));
  return {
    change: speakerChange(speaker, chosen),
    clashes: [...targets]
      .filter(([, clashes]) => clashes)
      .map(([line]) => ({ before: `“${line.text}”`, mine: spokenBy(speaker), theirs: spokenBy(line.speaker) })),
  };
}

/**
 * @param {string | null} speaker
 * @param {Line[]} lines
 * @returns {SpeakerChange}
 */
export function speakerChange(speaker, lines) {
  return {
    speaker,
    line_ids: lines.map(({ id }) => id),
    seen: lines.map((line) => [line.speaker, line.start, line.end]),
  };
}

/** @param {string | null} speaker */
function spokenBy(speaker) {
  return speaker ? `spoken by ${speaker}` : "without a speaker";
}
