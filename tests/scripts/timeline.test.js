import assert from "node:assert/strict";
import { test } from "node:test";
import { add, InvalidEdit, join, move, reword, split } from "../../static/js/timeline/changes.js";
import { clashes, combine, rebase } from "../../static/js/timeline/merging.js";
import { TimelineStore } from "../../static/js/timeline/store.js";
import { element, openBrowser } from "./browser.js";

const entry = (id, start, end, subject = null) => ({
  id,
  kind: "entry",
  start,
  end,
  subject,
  text: id,
  detail: "",
  conflicts: [],
  extra: {},
  edited: false,
});
const describe = (each) => each && `${each.text} ${each.start}-${each.end}`;
const results = (changes) => changes.map(({ after }) => describe(after));
const [weigh, tube, mix, spin] = [
  entry("weigh", 0, 10),
  entry("cold", 10, 30, "tube"),
  entry("mix", 10, 20),
  entry("spin", 25, 30),
];
const entries = [weigh, tube, mix, spin];

test("moving an action's bound moves only the action that touches it", () => {
  assert.deepEqual(results(move(weigh, "end", 12, entries)), ["weigh 0-12", "mix 12-20"]);
  assert.deepEqual(results(move(tube, "start", 12, entries)), ["cold 12-30"]);
});

test("a neighbour that would have no time left stays where it is", () => {
  assert.deepEqual(results(move(weigh, "end", 20, entries)), ["weigh 0-20"]);
});

test("an entry cannot end before it starts", () => {
  assert.throws(() => move(mix, "end", 10, []), InvalidEdit);
});

test("an entry is split at the playhead, or in the middle if that is outside it", () => {
  assert.deepEqual(results(split(mix, 12)), ["mix 12-20", "mix 10-12"]);
  assert.deepEqual(results(split(mix, 99)), ["mix 15-20", "mix 10-15"]);
  assert.throws(() => split(entry("tap", 1, 1.1), 1.05), InvalidEdit);
});

test("an action is joined with the next action, past any state", () => {
  assert.deepEqual(results(join(weigh, entries)), ["weigh mix 0-20", null]);
  assert.throws(() => join(tube, entries), InvalidEdit);
});

test("a new entry is flagged until it is described", () => {
  const [{ after }] = add(0, 5, { state: true });
  assert.equal(reword(after, { subject: "tube" })[0].after.conflicts.length, 1);
  assert.deepEqual(reword(after, { text: "empty" })[0].after.conflicts, []);
});

test("a rebased change keeps the other author's changes to other fields", () => {
  const now = { ...mix, end: 22 };
  const { before, after } = rebase(reword(mix, { text: "stir" })[0], now);
  assert.deepEqual([before, describe(after)], [now, "stir 10-22"]);
});

test("joined scenes keep their names, but not their numbers", () => {
  const scene = (text, start) => ({ ...entry(text, start, start + 10), kind: "scene" });
  const scenes = [scene("Scene 1", 0), scene("Scene 2", 10), scene("Pouring", 20)];
  assert.equal(results(join(scenes[0], scenes))[0], "Scene 1 0-20");
  assert.equal(results(join(scenes[1], scenes))[0], "Pouring 10-30");
});

test("only what both authors changed is a clash", () => {
  const [change] = reword(mix, { text: "stir" });
  assert.deepEqual(clashes(change, { ...mix, end: 22 }), []);
  assert.deepEqual(clashes(change, { ...mix, end: 22, text: "shake" }), ["text"]);
  assert.deepEqual(clashes(change, undefined), ["row"]);
  assert.deepEqual(clashes(move(mix, "end", 14, [])[0], { ...mix, start: 16 }), ["start"]);
});

test("combined changes leave out what a colleague did between them", () => {
  const [first] = reword(mix, { text: "st" });
  const [second] = reword({ ...first.after, end: 22 }, { text: "stir" });
  const [{ before, after }] = combine([first, second]);
  assert.deepEqual([before, after].map(describe), ["mix 10-22", "stir 10-22"]);
});

async function openTimeline(requests) {
  const store = new TimelineStore({ url: "/timeline", name: "ada" }, element(), () => {});
  store.load();
  await requests.at(-1).reply({ version: 1, entries: [weigh, mix], scenes: [], clips: [], findings: [] });
  return store;
}

test("an unsent edit is shown, and can be undone and redone after a reload", async (t) => {
  const { requests } = openBrowser(t);
  (await openTimeline(requests)).edit(join(weigh, [weigh, mix]));
  const store = await openTimeline(requests);
  assert.deepEqual(store.rows.map(describe), ["weigh mix 0-20"]);
  store.undo();
  assert.deepEqual(store.rows, [weigh, mix]);
  store.redo();
  assert.deepEqual(store.rows.map(describe), ["weigh mix 0-20"]);
});

test("edits in one run of typing are undone together", async (t) => {
  const store = await openTimeline(openBrowser(t).requests);
  for (const [text, run] of Object.entries({ s: 1, stir: 1, "stir well": 2 }))
    store.edit(reword(store.find("mix"), { text }), { run });
  store.undo();
  assert.equal(store.find("mix").text, "stir");
  store.undo();
  assert.equal(store.find("mix").text, "mix");
});

test("a refused edit is no longer shown, and cannot be undone", async (t) => {
  const { requests } = openBrowser(t);
  const store = await openTimeline(requests);
  store.edit(reword(mix, { text: "stir" }));
  await requests[1].fail(409, "Too late.");
  assert.deepEqual([store.rows, store.undo()], [[weigh, mix], undefined]);
});

test("what is typed after a refusal joins it, and one choice answers all of it", async (t) => {
  const { requests } = openBrowser(t);
  const store = await openTimeline(requests);
  const first = reword(mix, { text: "st" });
  store.edit(first, { run: 1 });
  await requests[1].fail(409, "Too late.");
  store.edit(reword(first[0].after, { text: "stir" }), { run: 1 });
  assert.deepEqual(
    store.refusals.map(({ changes }) => results(changes)),
    [["stir 10-20"]],
  );
  store.discardMine(store.refusals[0].id);
  await requests.findLast(({ method }) => method === "PUT").fail(409, "Too late.");
  assert.deepEqual([store.refusals, store.outbox.refused, store.rows], [[], [], [weigh, mix]]);
});
