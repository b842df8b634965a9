import assert from "node:assert/strict";
import { test } from "node:test";
import { correctionsBetween } from "../../static/js/studio/corrections.js";
import { merge } from "../../static/js/studio/merge.js";
import { speakerChange } from "../../static/js/studio/merge-lines.js";
import { words } from "../../static/js/studio/tokens.js";
import { retimed } from "../../static/js/studio/word-times.js";
import { contentsOf, correcting, seeded } from "./transcripts.js";

const START = ["first we weigh it", "add the cold buffer now", "then spin it down", "and wait"];

const say =
  (index, ...texts) =>
  (contents) =>
    correcting(contents, [index], ...texts);
const join = (index) => (contents) =>
  correcting(contents, [index, index + 1], `${contents.lines[index].text} ${contents.lines[index + 1].text}`);
const turnInto =
  (change) =>
  ({ lines }) => ({ corrections: correctionsBetween(lines, change(lines)) });
const add = (index, text, start) =>
  turnInto((lines) => lines.toSpliced(index, 0, { id: text, text, speaker: "Ada", start, end: start + 1, words: [] }));
const time = (index, start, end) => turnInto((lines) => lines.with(index, retimed(lines[index], { start, end })));
const giveTo =
  (speaker, index) =>
  ({ lines }) => ({ speakers: [speakerChange(speaker, [lines[index]])] });
const changeSpan = (fields) => (contents) => ({ spans: [{ id: "S0", ...fields, seen: contents.span("S0") }] });

/** Two people each make an edit on the same contents, and theirs is stored first. */
function meet(mine, theirs, preferred, start = START) {
  const edit = mine(contentsOf(...start));
  const contents = contentsOf(...start);
  contents.apply(theirs(contents), "v2");
  const merged = merge(contents, edit, preferred);
  contents.apply(merged.edit);
  return { contents, lines: contents.lines, ...merged };
}

const textOf = (lines) => lines.map((line) => line.text).join(" / ");
const shown = ({ before = "", mine, theirs, after = "" }) => `${before} [${mine}|${theirs}] ${after}`.trim();

// Each case gives two edits and what the second line's neighbourhood then says, whichever is stored first.
const MERGES = {
  "different words": [
    say(1, "add the warm buffer now"),
    say(1, "pour the cold buffer now"),
    "/ pour the warm buffer now /",
  ],
  "neighbouring words": [
    say(1, "add the very warm buffer now"),
    say(1, "add the cold tris base now"),
    "/ add the very warm tris base now /",
  ],
  "the same change": [
    say(1, "add the cold tris buffer now"),
    say(1, "Add the cold tris buffer now"),
    "/ Add the cold tris buffer now /",
  ],
  "a word and a split": [
    say(1, "add the cold tris now"),
    say(1, "add the", "cold buffer now"),
    "/ add the / cold tris now / then",
  ],
  "the same split": [
    say(1, "add the", "cold buffer now"),
    say(1, "add the", "cold buffer now"),
    "it / add the / cold buffer now / then",
  ],
  "a word and a join with the next": [
    say(1, "add the cold buffer later"),
    join(1),
    "/ add the cold buffer later then spin it down /",
  ],
  "a word and a join with the last": [
    say(1, "so add the cold buffer now"),
    join(0),
    "first we weigh it so add the cold buffer now /",
  ],
  "two joins": [join(0), join(1), "first we weigh it add the cold buffer now then spin it down / and"],
  "a split and a join": [
    say(1, "add the", "cold buffer now"),
    join(1),
    "/ add the / cold buffer now then spin it down /",
  ],
  "the end of a line and the start of the next": [
    say(1, "add the cold buffer now please"),
    say(2, "and then spin it down"),
    "now please / and then",
  ],
  "two added lines": [add(2, "later", 150), add(2, "sooner", 120), "now / sooner / later / then"],
  "an added line and added words": [
    add(2, "hm", 150),
    say(1, "add the cold buffer now please"),
    "now please / hm / then",
  ],
  "an added line and the deletion of the one before": [add(2, "hm", 150), say(1), "weigh it / hm / then"],
  "two deleted lines": [say(1), say(2), "first we weigh it / and wait"],
  "a deleted line and the one that is joined to it": [say(1), join(1), "weigh it / then spin it down / and"],
};
for (const [what, [one, other, expected]] of Object.entries(MERGES)) {
  test(`edits merge without asking: ${what}`, () => {
    for (const { lines, clashes } of [meet(one, other), meet(other, one)]) {
      assert.deepEqual(clashes, []);
      assert.ok(textOf(lines).includes(expected), textOf(lines));
    }
  });
}

// Each case gives my edit, theirs, the clash, and the second line if mine or theirs is kept.
const CLASHES = {
  "one word, among changes that do not clash": [
    say(1, "pour the warm buffer now"),
    say(1, "add the icy buffer later"),
    ["add the [warm|icy] buffer now", "pour the warm buffer later", "pour the icy buffer later"],
  ],
  "a word in a line that they deleted": [
    say(1, "add the warm buffer now"),
    say(1),
    ["[add the warm buffer now|]", "add the warm buffer now", "then spin it down"],
  ],
  "a word that both typed, which would be doubled": [
    say(1, "add the cold tris buffer now"),
    say(1, "add the cold tris base now"),
    ["add the cold [tris buffer|tris base] now", "add the cold tris buffer now", "add the cold tris base now"],
  ],
};
for (const [what, [mine, theirs, [clash, ...results]]] of Object.entries(CLASHES)) {
  test(`only what clashes is asked about: ${what}`, () => {
    assert.deepEqual(meet(mine, theirs).clashes.map(shown), [clash]);
    assert.deepEqual(
      ["mine", "theirs"].map((side) => meet(mine, theirs, side).lines[1].text),
      results,
    );
  });
}

test("two people who each remove a repeat remove it once", () => {
  for (const [said, once] of [
    ["so the the flask", "the flask"],
    ["so I think I think it is", "I think it is"],
  ]) {
    const [one, other] = [say(0, `so ${once}`), say(0, `So ${once}`)];
    for (const { lines, clashes } of [meet(one, other, "mine", [said]), meet(other, one, "mine", [said])]) {
      assert.deepEqual([textOf(lines), clashes], [`So ${once}`, []]);
    }
  }
});

test("missed speech that both type in is not doubled", () => {
  const again = (text) =>
    turnInto((lines) =>
      lines.toSpliced(2, 0, { id: "other", text, speaker: "Ada", start: 150.5, end: 152, words: [] }),
    );
  const same = meet(add(2, "mind the lid", 150), again("mind the lid"));
  assert.deepEqual([same.lines.length, same.clashes], [5, []]);
  const { lines, clashes } = meet(add(2, "mind the lid", 150), again("mind that lid"), "mine");
  assert.deepEqual(clashes.map(shown), ["the cold buffer now [mind the lid|mind that lid]"]);
  assert.match(textOf(lines), /now \/ mind the lid \/ then/);
});

test("a line that both bring back is not doubled", () => {
  const bringBack = (contents) => contents.apply(say(1)(contents));
  const { lines, clashes } = meet(bringBack, say(1, "add the warm buffer now"));
  assert.deepEqual([lines[1].text, lines.length, clashes.length], ["add the warm buffer now", 4, 1]);
});

/** Bo says "mm" while Ada says her second line. */
function interrupted() {
  const contents = contentsOf(...START);
  const line = { id: "mm", text: "mm", speaker: "Bo", start: 103, end: 104, words: [] };
  contents.apply(turnInto((lines) => lines.toSpliced(2, 0, line))(contents));
  return contents;
}

test("a speaker is not given to someone who speaks at the same time", () => {
  for (const theirs of [say(1, "add the", "cold buffer now"), say(1, "add the cold buffer now please"), join(0)]) {
    const contents = interrupted();
    contents.apply(theirs(contents));
    contents.apply(merge(contents, giveTo("Cy", 1)(interrupted()), "mine").edit);
    const others = contents.lines.filter(({ speaker }) => speaker === "Bo");
    const holder = contents.lines.find(({ text }) => text.includes("buffer"));
    assert.deepEqual([textOf(others), holder.speaker], ["mm", "Cy"]);
  }
});

test("a word typed between overlapping speakers does not end before it starts", () => {
  const contents = interrupted();
  contents.apply(time(2, 101, 102)(contents));
  contents.apply(correcting(contents, [1, 2], "add the cold buffer now oh mm"));
  assert.ok(words(contents.lines[1]).every(({ start, end }) => start <= end));
});

test("a speaker that release 0.1.0 queued for a line that is gone changes the other lines", () => {
  const { lines } = meet(() => ({ speakers: [{ speaker: "Bo", line_ids: ["L1", "L2"] }] }), say(1));
  assert.deepEqual(
    lines.map((line) => line.speaker),
    ["Ada", "Bo", "Ada"],
  );
});

test("a correction that release 0.1.0 queued is merged", () => {
  const queued = (contents) => {
    const [{ before, after }] = say(1, "add the warm buffer now")(contents).corrections;
    return { corrections: [{ before: before.map(({ id, text }) => ({ id, text })), after }] };
  };
  for (const theirs of [join(0), join(1), say(1, "add the", "cold buffer now"), say(1, "so add the cold buffer now")]) {
    const { lines, clashes } = meet(queued, theirs);
    const expected = textOf(meet(() => ({}), theirs).lines).replace("cold", "warm");
    assert.deepEqual([textOf(lines), clashes], [expected, []]);
  }
});

test("keeping their version of a span's only changed field changes nothing", () => {
  const { contents } = meet(changeSpan({ note: "mine" }), changeSpan({ note: "theirs" }), "theirs", ["[add]"]);
  assert.equal(contents.span("S0").version, "v2");
});

test("their lines keep their order, though one of them starts before the line above it", () => {
  const { lines, edit } = meet(say(1, "add the cold tris now"), (contents) => {
    contents.apply(say(1, "pour the cold buffer now")(contents));
    contents.apply(add(2, "late", 160)(contents));
    return add(3, "early", 120)(contents);
  });
  assert.ok(textOf(lines).includes("pour the cold tris now / late / early / then"), textOf(lines));
  assert.equal(edit.corrections.length, 1);
});

test("text without spaces is merged word by word", () => {
  const { lines, clashes } = meet(say(0, "他们加入缓冲液"), say(0, "我们倒出缓冲液"), "theirs", ["我们加入缓冲液"]);
  assert.deepEqual([textOf(lines), clashes], ["他们倒出缓冲液", []]);
});

test("a line keeps both its new words and its new times", () => {
  const [reword, move] = [say(1, "add the cold buffer later"), time(1, 110, 120)];
  for (const { lines, clashes } of [meet(reword, move), meet(move, reword)]) {
    assert.deepEqual(
      [lines[1].text, lines[1].start, lines[1].end, clashes],
      ["add the cold buffer later", 110, 120, []],
    );
  }
});

test("times clash only at a bound that both have set", () => {
  const { lines } = meet(time(1, 90, 105), time(1, 100, 120));
  assert.deepEqual([lines[1].start, lines[1].end], [90, 120]);
  assert.equal(meet(time(1, 90, 105), time(1, 95, 105)).clashes.length, 1);
});

test("a speaker goes to both halves of a split line", () => {
  const split = say(1, "add the", "cold buffer now");
  for (const { lines } of [meet(giveTo("Bo", 1), split), meet(split, giveTo("Bo", 1))]) {
    assert.deepEqual(
      lines.map((line) => line.speaker),
      ["Ada", "Bo", "Bo", "Ada", "Ada"],
    );
  }
});

test("two speakers for a line clash, and so do a speaker and a join that would undo it", () => {
  const { clashes } = meet(giveTo("Bo", 1), giveTo("Cy", 1));
  assert.deepEqual(clashes.map(shown), ["“add the cold buffer now” [spoken by Bo|spoken by Cy]"]);
  assert.equal(meet(giveTo("Bo", 1), join(0)).clashes.length, 1);
  assert.equal(meet(join(0), giveTo("Bo", 1)).clashes.length, 1);
});

test("a span's fields are merged one by one", () => {
  const mine = changeSpan({ note: "mine", labels: ["PLAN"] });
  const { contents, clashes } = meet(mine, changeSpan({ labels: ["ACTION"] }), "theirs", ["[add]"]);
  assert.deepEqual(clashes.map(shown), ["The span on “add”: [labelled PLAN|labelled ACTION]"]);
  assert.deepEqual([contents.span("S0").note, contents.span("S0").labels], ["mine", ["ACTION"]]);
});

test("a note on a span that they deleted can bring it back, and deleting a span that they noted asks first", () => {
  const [note, remove] = [changeSpan({ note: "why?" }), changeSpan({ deleted: true })];
  const { contents, clashes } = meet(note, remove, "mine", ["[add]"]);
  assert.deepEqual(clashes.map(shown), ["The span on “add”: [noted “why?”|deleted]"]);
  assert.deepEqual(
    contents.spans.map((span) => span.note),
    ["why?"],
  );
  assert.equal(meet(remove, note, "theirs", ["[add]"]).contents.spans.length, 1);
});

test("through random pairs of edits no word is lost, doubled or out of time, and only one word's edits clash", () => {
  for (let seed = 1; seed <= 500; seed++) {
    const random = seeded(seed);
    const start = [0, 1, 2, 3].map((line) => Array.from({ length: 1 + random(4) }, (_, n) => `w${line}${n}`).join(" "));
    const [mine, theirs] = ["my", "their"].map((name) => randomEdit(start, name, random));
    const { lines, clashes } = meet(mine.edit, theirs.edit, "mine", start);
    const said = lines.flatMap((line) => line.text.split(" "));
    const message = `seed ${seed}: ${textOf(lines)}`;
    if (clashes.length) {
      assert.ok(
        mine.touched.some((word) => theirs.touched.includes(word)),
        message,
      );
      assert.ok(
        mine.added.every((word) => said.includes(word)),
        message,
      );
      continue;
    }
    const kept = start
      .join(" ")
      .split(" ")
      .filter((word) => ![...mine.removed, ...theirs.removed].includes(word));
    assert.deepEqual(said.toSorted(), [...kept, ...mine.added, ...theirs.added].sort(), message);
    assert.deepEqual(
      said.filter((word) => kept.includes(word)),
      kept,
      message,
    );
    const times = lines.flatMap(words);
    assert.ok(
      times.every(({ start, end }, n) => start < end && (!n || times[n - 1].end <= start)),
      message,
    );
  }
});

function randomEdit(texts, name, random) {
  const index = random(texts.length);
  const said = texts[index].split(" ");
  const at = random(said.length);
  const spliced = (count, ...added) => ({
    edit: say(index, said.toSpliced(at, count, ...added).join(" ")),
    added,
    removed: said.slice(at, at + count),
    touched: [said[at]],
  });
  const unworded = (edit, fields) => ({ edit, added: [], removed: [], touched: [], ...fields });
  const edits = [
    () => spliced(1, name),
    () => spliced(1, name, `${name}-too`),
    () => spliced(0, name),
    () => spliced(1),
    () => unworded(say(index), { removed: said, touched: said }),
    () => unworded(add(index + 1, name, 100 * index + 20 + random(2) * 20 + name.length), { added: [name] }),
    () => at && unworded(say(index, said.slice(0, at).join(" "), said.slice(at).join(" "))),
    () => index && unworded(join(index - 1)),
  ];
  return edits[random(edits.length)]() || randomEdit(texts, name, random);
}
