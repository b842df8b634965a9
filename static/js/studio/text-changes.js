// What one person has changed in some lines, as the smallest changes to their words and line starts.

import { commonSubsequence } from "./alignment.js";
import { textOf } from "./corrections.js";
import { words } from "./tokens.js";

/** @import { Line, Word } from "./types.js" */

/**
 * A word, or else the start of a line. A word is `attached` if no space comes before it.
 * @typedef {{ key: string, line: Line, word?: Word, attached?: boolean }} Token
 */

/**
 * A change removes the base's tokens at some indexes, and adds others. It reaches `from` one place `to` another, where
 * the gap before token 3 is 2.5. Splitting, joining and adding a line do not count as `rewords`.
 * @typedef {{ removed: number[], added: Token[], from: number, to: number, rewords: boolean, time?: number }} Change
 */

const LINE_START_WEIGHT = 10_000; // a line that both have is always paired, whatever its words

/**
 * @param {Line[]} lines
 * @returns {Token[]}
 */
export function tokenize(lines) {
  return lines.flatMap((line) => {
    /** @type {Word[]} */
    const own = words(line);
    const tokens = own.map((word, n) => ({
      key: textOf(word),
      line,
      word,
      attached: own[n - 1]?.stop === word.offset,
    }));
    return [{ key: `\n${line.id}`, line }, ...tokens];
  });
}

/** @param {Token[]} tokens */
export function textOfTokens(tokens) {
  return tokens
    .map(({ key, word, attached }) => (word ? `${attached ? "" : " "}${key}` : ""))
    .join("")
    .trim();
}

/**
 * The changes from `base` to `tokens`, and the counterpart of each base token that was kept.
 * @param {Token[]} base
 * @param {Token[]} tokens
 */
export function compare(base, tokens) {
  const [baseKeys, keys] = [base, tokens].map((some) => some.map(({ key }) => key));
  const pairs = commonSubsequence(baseKeys, keys, (key) => (key[0] === "\n" ? LINE_START_WEIGHT : 1));
  /** @type {(Token | undefined)[]} */
  const counterparts = [];
  /** @type {Change[]} */
  const changes = [];
  let [i, j] = [0, 0];
  for (const [paired, next] of [...pairs, [base.length, tokens.length]]) {
    // Of a repeated word the first is kept, or two people who each remove a repeat could remove both.
    const nextBase = paired < base.length ? baseKeys.indexOf(keys[next], i) : paired;
    changes.push(...changesOfRun(base, i, nextBase, tokens.slice(j, next)));
    counterparts[nextBase] = tokens[next];
    [i, j] = [nextBase + 1, next + 1];
  }
  // Overlapping lines can be out of the order of time, and a side's own lines must not change places.
  let latest = 0;
  for (const change of changes) {
    latest = Math.max(latest, change.added[0]?.line.start ?? 0);
    change.time = latest;
  }
  return { changes, counterparts };
}

/**
 * The base's tokens from `begin` up to `stop` have become `added`.
 * @param {Token[]} base
 * @param {number} begin
 * @param {number} stop
 * @param {Token[]} added
 * @returns {Change[]}
 */
function changesOfRun(base, begin, stop, added) {
  const indexes = Array.from({ length: stop - begin }, (_, number) => begin + number);
  const oldStarts = indexes.filter((index) => !base[index].word);
  const oldWords = indexes.filter((index) => base[index].word);
  const newWords = added.filter(({ word }) => word);
  const endsLine = !base[stop]?.word;
  const [lastOld, lastNew] = [oldStarts.at(-1), added.findLastIndex(({ word }) => !word)];
  if (endsLine && lastOld !== undefined) {
    // A deleted line's start stays, to hold any words that the other person has joined on.
    const removed = oldWords.filter((index) => index > lastOld);
    const deletion = { removed, added: [], from: lastOld + 0.5, to: stop - 0.5, rewords: true };
    return [...changesOfRun(base, begin, lastOld, added), deletion];
  }
  if (endsLine && lastNew >= 0) {
    const addition = changeAt(stop - 0.25, [], added.slice(lastNew), false);
    return [...changesOfRun(base, begin, stop, added.slice(0, lastNew)), addition];
  }
  const joins = oldStarts.map((index) => changeAt(index, [index], [], false));
  if (newWords.length && newWords.length !== oldWords.length) {
    const gap = added[0].word || lastOld === undefined ? begin - 0.5 : lastOld + 0.5;
    const [from = gap, to = from] = [oldWords[0], oldWords.at(-1)];
    return [...joins, { removed: oldWords, added, from, to, rewords: true }];
  }
  const splits = added.flatMap((token, number) => {
    const following = oldWords[added.slice(0, number).filter(({ word }) => word).length] ?? stop;
    return token.word ? [] : changeAt(following - 0.1, [], [token], false);
  });
  return [...joins, ...splits, ...oldWords.map((index, n) => changeAt(index, [index], newWords.slice(n, n + 1), true))];
}

/**
 * @param {number} place
 * @param {number[]} removed
 * @param {Token[]} added
 * @param {boolean} rewords
 * @returns {Change}
 */
function changeAt(place, removed, added, rewords) {
  return { removed, added, from: place, to: place, rewords };
}

/**
 * The tokens after some changes, or only those between two places. Lines added at one place go in order of time.
 * @param {Token[]} base
 * @param {Change[]} changes
 */
export function applyChanges(base, changes, { from, to } = { from: -Infinity, to: Infinity }) {
  const removed = new Set(changes.flatMap((change) => change.removed));
  const kept = base.flatMap((token, index) => (removed.has(index) ? [] : changeAt(index, [], [token], false)));
  return [...kept, ...changes]
    .filter((change) => from <= change.from && change.from <= to)
    .sort((a, b) => a.from - b.from || (a.time ?? 0) - (b.time ?? 0))
    .flatMap((change) => change.added);
}
