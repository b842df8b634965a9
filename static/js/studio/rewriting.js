// Corrections: the lines that they make, and where the old lines' words end up.

import { newId } from "../api.js";
import { words } from "./pieces.js";
import { compare, endOf } from "./stretches.js";
import { cut, normalise, toPoints } from "./text.js";

/** The correction that puts `texts` in the place of some consecutive lines. Words keep their times. */
export function rewrite(old, texts) {
  const [{ speaker, start }, { end }] = [old[0], old.at(-1)];
  const drafts = texts.map(normalise).map((text, index) => {
    return { id: old[index]?.id ?? newId(), text, speaker, start, end, words: [] };
  });
  const timed = pairWords(old, drafts).flatMap(({ was, now, from }) => {
    const [begin, finish] = was.length ? [was[0].start, was.at(-1).end] : [from ?? start, from ?? start];
    const at = (number) => Math.round((begin + ((finish - begin) * number) / now.length) * 1000) / 1000;
    return now.map((word, number) => ({ ...word, start: at(number), end: at(number + 1) }));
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
  return replacing(old, after);
}

export function replacing(old, lines) {
  return {
    before: old.map(({ id, text }) => ({ id, text })),
    after: lines.map(({ id, text, speaker, start, end, words }) => ({ id, text, speaker, start, end, words })),
  };
}

/** Where a span's bounds go when `old` lines become `lines`. The server's reply has the last word. */
export function shift(old, lines) {
  const pairs = pairWords(old, lines).filter(({ was, now }) => was.length && now.length);
  const inside = ({ was, now }, place) => {
    const same = was[0].line === place.line && said(was[0]) === said(now[0]);
    const inset = place.offset - was[0].offset;
    return same && inset > 0 && place.offset < was[0].stop && { line: now[0].line, offset: now[0].offset + inset };
  };
  return {
    from(place) {
      const pair = pairs.find(({ was }) => compare(endOf(was.at(-1)), place) > 0);
      return pair ? inside(pair, place) || pair.now[0] : { line: lines.at(-1), offset: toPoints(lines.at(-1).text) };
    },
    to(place) {
      const pair = pairs.findLast(({ was }) => compare(was[0], place) < 0);
      return pair ? inside(pair, place) || endOf(pair.now.at(-1)) : { line: lines[0], offset: 0 };
    },
  };
}

function said({ line, offset, stop }) {
  return cut(line.text, offset, stop);
}

/** Each run of words that `was`, with what is `now` in its place, and the time `from` which it may begin. */
function pairWords(old, lines) {
  const [was, now] = [old.flatMap(words), lines.flatMap(words)];
  const bare = (word) => said(word).toLowerCase().replace(/\p{P}/gu, "");
  const pairs = [];
  let [i, j] = [0, 0];
  const take = (olds, news) => {
    pairs.push({ was: was.slice(i, i + olds), now: now.slice(j, j + news), from: was[i - 1]?.end });
    [i, j] = [i + olds, j + news];
  };
  for (const [nextOld, nextNew] of [...common(was.map(bare), now.map(bare)), [was.length, now.length]]) {
    if (nextOld - i !== nextNew - j) take(nextOld - i, nextNew - j);
    while (i <= nextOld && i < was.length) take(1, 1);
  }
  return pairs;
}

/** The pairs of indexes that make a longest common subsequence. */
function common(one, other) {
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
