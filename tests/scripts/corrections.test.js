import assert from "node:assert/strict";
import { test } from "node:test";
import { rewritten } from "../../static/js/studio/corrections.js";
import { normalise } from "../../static/js/studio/text.js";
import { extentOf, nudgeBound, snapToTokens, spokenDuring } from "../../static/js/studio/text-ranges.js";
import { characters, words } from "../../static/js/studio/tokens.js";
import { contentsOf, correcting, linesOf, markedText } from "./transcripts.js";

const rewrite = (lines, texts) => rewritten(lines, lines, texts);

// Each case gives the lines before and after a correction, with the spans in brackets.
const SHIFTS = {
  "words are added before it": [["add [the buffer] now"], ["first we add [the buffer] now"]],
  "words are removed before it": [["so um add [the buffer]"], ["add [the buffer]"]],
  "words are added at both its ends": [["add [the buffer] now"], ["add all [the buffer] right now"]],
  "a word is added inside it": [["add [the buffer] now"], ["add [the cold buffer] now"]],
  "its last word is respelled": [["add [the bufer] now"], ["add [the buffer] now"]],
  "its word becomes two": [["add [trisbuffer] now"], ["add [tris buffer] now"]],
  "its first word is removed": [["add [um the buffer] now"], ["add [the buffer] now"]],
  "its last word is removed": [["add [the buffer um] now"], ["add [the buffer] now"]],
  "case and punctuation change beside a new word": [["add [buffer] now"], ["Add cold [Buffer,] now."]],
  "it covers part of a word": [["the micro[litre]s go in"], ["all the micro[litre]s go in"]],
  "the part of a word that it covers is respelled": [["the micro[liter]s go"], ["the [microlitres] go"]],
  "an emoji is added before it": [["add [the buffer]"], ["🧪🧪 add [the buffer]"]],
  "its line is split before it": [["add it [then spin]"], ["add it", "[then spin]"]],
  "its line is split after it": [["[add it] then spin"], ["[add it]", "then spin"]],
  "its line is split inside it": [["add [it then] spin"], ["add [it", "then] spin"]],
  "its line is joined to the one before": [["[add] it", "then [spin]"], ["[add] it then [spin]"]],
  "the lines that it crosses are joined": [["add [it", "then] spin"], ["add [it then] spin"]],
};
for (const [what, [before, after]] of Object.entries(SHIFTS)) {
  test(`a span stays on its words when ${what}`, () => {
    const contents = contentsOf(...before);
    const texts = after.map((text) => text.replace(/[[\]]/g, ""));
    contents.apply(correcting(contents, [...before.keys()], ...texts));
    assert.deepEqual(markedText(contents), after);
  });
}

test("a span quotes a corrected line in its middle, and keeps its times", () => {
  const contents = contentsOf("add [it", "and wiat", "then] spin");
  contents.apply(correcting(contents, [1], "and wait a bit"));
  const { start, end, quote } = contents.span("S0").extent;
  assert.deepEqual([start, end, quote], [1, 201, "it and wait a bit then"]);
});

test("a span whose words are all removed is detached, and keeps its quote", () => {
  const contents = contentsOf("add [the cold] buffer");
  contents.apply(correcting(contents, [0], "add buffer"));
  assert.deepEqual(contents.span("S0").extent, { start: 1, end: 3, quote: "the cold", range: null });
});

test("a deleted span is shifted too, so that it can be brought back", () => {
  const contents = contentsOf("add [buffer]");
  contents.apply({ spans: [{ id: "S0", deleted: true }] });
  contents.apply(correcting(contents, [0], "now add buffer"));
  contents.apply({ spans: [{ id: "S0", deleted: false }] });
  assert.deepEqual(markedText(contents), ["now add [buffer]"]);
});

test("unchanged words keep their times, and new ones share those of the words that they replace", () => {
  const [line] = rewrite(linesOf("add trisbuffer now"), ["add tris buffer now"]);
  assert.deepEqual(
    line.words.map((word) => word.join(" ")),
    ["0 3 0 1", "4 8 1 1.5", "9 15 1.5 2", "16 19 2 3"],
  );
});

// Each case gives the new text of "add it", which is spoken from 100 s to 102 s, and its words' times.
const TYPED = {
  "after the line take time from the pause that follows": ["add it all now", "100-101 101-102 102-102.4 102.4-102.8"],
  "before the line take time from the pause before it": ["now add it", "99.6-100 100-101 101-102"],
  "where there is no pause share their neighbours' time": ["add all of it", "100-100.5 100.5-101 101-101.5 101.5-102"],
};
for (const [what, [text, expected]] of Object.entries(TYPED)) {
  test(`words typed ${what}`, () => {
    const lines = linesOf("first", "add it", "last");
    const { words: timed, start, end } = rewritten(lines, [lines[1]], [text])[1];
    assert.equal(timed.map((word) => word.slice(2).join("-")).join(" "), expected);
    assert.deepEqual([start, end], [timed[0][2], timed.at(-1)[3]]);
  });
}

test("deleting a line detaches its spans, though the line before has the same words", () => {
  const contents = contentsOf("add [it", "add] [it]");
  contents.apply(correcting(contents, [1], ""));
  assert.deepEqual(markedText(contents), ["add [it]"]);
  assert.equal(contents.span("S1").extent.range, null);
});

test("a split gives the first half the line's id, and each half its own words' times", () => {
  const [first, second] = rewrite(linesOf("add it then spin down"), ["add it", "then spin down"]);
  assert.deepEqual([first.id, first.start, first.end, second.start, second.end], ["L0", 0, 2, 2, 5]);
  assert.notEqual(second.id, "L0");
});

test("joining lines that have no word times keeps the pause between them", () => {
  const lines = linesOf("add", "spin").map((line) => ({ ...line, words: [] }));
  const [joined] = rewrite(lines, ["add spin"]);
  assert.deepEqual(
    joined.words.map((word) => word.slice(2).join("-")),
    ["0-1", "100-101"],
  );
});

test("correcting a line that has no word times does not invent any", () => {
  const [line] = linesOf("add it");
  assert.deepEqual(rewrite([{ ...line, words: [] }], ["add it all"])[0].words, []);
});

test("text loses invisible characters and extra spaces, and its accents are composed", () => {
  assert.equal(normalise(" cafe\u0301\u200b \t au\u0007lait\n"), "caf\u00e9 au lait");
});

test("a joined emoji is one character, whose offsets count code points", () => {
  const bounds = characters(linesOf("👩‍🔬 a")[0]).map(({ offset, stop }) => `${offset}-${stop}`);
  assert.deepEqual(bounds, ["0-3", "4-5"]);
});

test("text that is written without spaces is split into words", () => {
  assert.ok(words(linesOf("我们加入缓冲液")[0]).length > 1);
});

test("a selection snaps outward to whole words, and one of only a space is nothing", () => {
  const lines = linesOf("add the buffer now");
  const range = (...offsets) => ({
    from: { line: lines[0], offset: offsets[0] },
    to: { line: lines[0], offset: offsets[1] },
  });
  assert.equal(extentOf(lines, snapToTokens(lines, range(5, 9), words)).quote, "the buffer");
  assert.equal(snapToTokens(lines, range(3, 4), words), undefined);
});

test("a bound is nudged across lines, but never past the other bound", () => {
  const contents = contentsOf("add [it]", "then spin");
  const nudged = (bound, forward) =>
    nudgeBound(contents.lines, contents.textRangeOf(contents.span("S0").extent), bound, forward, words);
  assert.equal(extentOf(contents.lines, nudged("to", true)).quote, "it then");
  assert.equal(extentOf(contents.lines, nudged("from", false)).quote, "add it");
  assert.deepEqual([nudged("from", true), nudged("to", false)], [undefined, undefined]);
});

test("an interval takes the words that are mostly spoken in it", () => {
  const lines = linesOf("add the cold buffer", "then spin");
  assert.equal(extentOf(lines, spokenDuring(lines, 1.6, 100.6)).quote, "cold buffer then");
  assert.equal(spokenDuring(lines, 50, 60), undefined);
});
