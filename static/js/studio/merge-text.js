// A three-way merge of lines, word by word. `base` is what I saw, `mine` what I made of it, `theirs` what is stored.

import { withWordTimes } from "./corrections.js";
import { applyChanges, compare, textOfTokens, tokenize } from "./text-changes.js";
import { words } from "./tokens.js";
import { fillTimes, share } from "./word-times.js";

/**
 * @import { Change, Token } from "./text-changes.js"
 * @import { Clash, Line, Side } from "./types.js"
 * @typedef {{ base: Line[], mine: Line[], theirs: Line[] }} Versions
 */

const CONTEXT_WORDS = 4;

/**
 * Where there is a clash, `preferred` wins. All else of both sides is kept.
 * @param {Versions} versions
 * @param {Side} preferred
 * @returns {{ lines: Line[], clashes: Clash[] }}
 */
export function mergeText(versions, preferred) {
  const [base, mine, theirs] = [versions.base, versions.mine, versions.theirs].map(tokenize);
  const [my, their] = [compare(base, mine), compare(base, theirs)];
  const onlyMine = my.changes.filter((change) => !their.changes.some((other) => areSame(change, other)));
  const onlyTheirs = their.changes.filter((change) => !my.changes.some((other) => areSame(change, other)));
  const clashing = {
    mine: onlyMine.filter((change) => onlyTheirs.some((other) => clash(change, other))),
    theirs: onlyTheirs.filter((change) => onlyMine.some((other) => clash(change, other))),
  };
  const kept = base.map((token, index) => their.counterparts[index] ?? my.counterparts[index] ?? token);
  // Joining a line on would undo the speaker that they have given it.
  const reassigned = onlyMine.filter(
    ({ removed: [index], rewords }) => !rewords && base[index]?.line.speaker !== kept[index]?.line.speaker,
  );
  const losing = preferred === "mine" ? clashing.theirs : [...clashing.mine, ...reassigned];
  const changes = [...onlyMine, ...their.changes].filter((change) => !losing.includes(change));
  const speakerClashes = reassigned.map(({ removed: [index] }) => ({
    before: `“${base[index].line.text}”`,
    mine: "joined to the line before",
    theirs: `spoken by ${kept[index].line.speaker}`,
  }));
  return {
    lines: assemble(applyChanges(kept, changes), versions),
    clashes: [...describe(base, clashing), ...speakerClashes],
  };
}

/**
 * @param {Change} one
 * @param {Change} other
 */
function areSame(one, other) {
  const signature = (/** @type {Change} */ { from, to, added }) => [from, to, ...added.map(({ key }) => key)].join(" ");
  if (addSameLine(one, other)) return textOfTokens(one.added) === textOfTokens(other.added);
  return signature(one) === signature(other);
}

/**
 * Both have brought one line back, or have typed in the same missed speech.
 * @param {Change} one
 * @param {Change} other
 */
function addSameLine(one, other) {
  if ([one, other].some(({ rewords, added }) => rewords || added.length < 2)) return false;
  const [{ id, start, end }, line] = [one.added[0].line, other.added[0].line];
  return id === line.id || (one.from === other.from && start < line.end && line.start < end && shareWord(one, other));
}

/**
 * @param {Change} one
 * @param {Change} other
 */
function shareWord(one, other) {
  return one.added.some(({ key }) => other.added.some((token) => token.key === key));
}

/**
 * Changes side by side clash only if both bring in the same word, which would otherwise be doubled.
 * @param {Change} one
 * @param {Change} other
 */
function clash(one, other) {
  if (addSameLine(one, other)) return true;
  if (!one.rewords || !other.rewords || !(one.added.length || other.added.length)) return false;
  const distance = Math.max(one.from - other.to, other.from - one.to);
  return distance <= 0 || (distance <= 0.5 && shareWord(one, other));
}

/**
 * @param {Token[]} base
 * @param {Record<Side, Change[]>} clashing
 * @returns {Clash[]}
 */
function describe(base, { mine, theirs }) {
  /** @type {{ from: number, to: number }[]} */
  const regions = [];
  for (const { from, to } of [...mine, ...theirs].sort((a, b) => a.from - b.from)) {
    const last = regions.at(-1);
    if (last && from <= last.to + 1) last.to = Math.max(last.to, to);
    else regions.push({ from, to });
  }
  return regions.map((region) => {
    const [earlier, later] = [base.slice(0, Math.ceil(region.from)), base.slice(Math.floor(region.to) + 1)];
    const lineEnd = later.findIndex(({ word }) => !word);
    return {
      before: textOfTokens(earlier.slice(earlier.findLastIndex(({ word }) => !word) + 1).slice(-CONTEXT_WORDS)),
      mine: textOfTokens(applyChanges(base, mine, region)),
      theirs: textOfTokens(applyChanges(base, theirs, region)),
      after: textOfTokens(later.slice(0, lineEnd < 0 ? undefined : lineEnd).slice(0, CONTEXT_WORDS)),
    };
  });
}

/**
 * Makes lines of the merged tokens. One that is left without words is dropped.
 * @param {Token[]} tokens
 * @param {Versions} versions
 * @returns {Line[]}
 */
function assemble(tokens, { mine, theirs }) {
  const starts = tokens.flatMap(({ word, key }, index) =>
    index === 0 || (!word && tokens.findIndex((token) => token.key === key) === index) ? index : [],
  );
  const groups = starts.map((start, n) => tokens.slice(start, starts[n + 1])).filter((group) => textOfTokens(group));
  return groups.map((group, index) => {
    const [{ line }, text] = [group[0], textOfTokens(group)];
    const stored = [...new Set(group.map((token) => token.line))].filter((each) => theirs.includes(each));
    if (line.text === text && stored.every((each) => each === line)) return line;
    const isSplitOff =
      stored.length && !stored.includes(line) && mine[mine.indexOf(line) - 1]?.speaker === line.speaker;
    const draft = { ...line, text, speaker: isSplitOff ? stored[0].speaker : line.speaker };
    return timed(draft, group, stored, groups[index - 1] ?? [], groups[index + 1] ?? []);
  });
}

/**
 * Their words keep their times, and mine keep theirs where they fit between them.
 * @param {Line} draft
 * @param {Token[]} group
 * @param {Line[]} stored the lines of theirs that the group's tokens come from
 * @param {Token[]} previous
 * @param {Token[]} next
 * @returns {Line}
 */
function timed(draft, group, stored, previous, next) {
  const own = group.filter(({ word }) => word);
  const isStored = (/** @type {Token} */ { line }) => stored.includes(line);
  const [first, last] = [stored.at(0), stored.at(-1)];
  let latest = first?.start ?? 0;
  const periods = own.map((token, index) => {
    const { start, end } = token.word ?? draft;
    const limit = own.slice(index).find(isStored)?.word?.start ?? last?.end ?? Infinity;
    if (!isStored(token) && (start < latest || end > limit)) return undefined;
    latest = end;
    return { start, end };
  });
  const isEstimated = stored.length === 1 && !stored[0].words.length;
  const around = { start: previous.at(-1)?.word?.end ?? 0, end: next[1]?.word?.start ?? Infinity };
  const filled = fillTimes(periods, isEstimated ? stored[0] : around);
  // Text without spaces may be cut into other words once it is put together.
  const count = words(draft).length;
  const line = withWordTimes(
    draft,
    count === filled.length ? filled : share(filled[0].start, filled[filled.length - 1].end, count),
  );
  if (first === group[0].line) line.start = Math.min(line.start, first.start);
  if (last && !next.some((token) => token.line === last)) line.end = Math.max(line.end, last.end);
  return isEstimated ? { ...line, words: [] } : line;
}
