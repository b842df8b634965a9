// Three people who edit one timeline at random, through the page's own store, on a network that comes and goes.
// `tests/timeline/test_shared_editing.py` runs this with a seed, and answers each line that it prints.

import assert from "node:assert/strict";
import { createInterface } from "node:readline";
import { mock } from "node:test";
import * as changes from "../../static/js/timeline/changes.js";
import { clashes } from "../../static/js/timeline/merging.js";
import { TimelineStore } from "../../static/js/timeline/store.js";
import { element, openBrowser } from "./browser.js";

const STEPS = 150;
const FIELDS = ["start", "end", "text", "detail"];

const input = createInterface({ input: process.stdin });
const answers = input[Symbol.asyncIterator]();
async function ask(message) {
  console.log(JSON.stringify(message));
  return JSON.parse((await answers.next()).value);
}

let state = Number(process.argv[2]);
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return Math.floor((state / 2 ** 32) * limit);
}
const oneOf = (items) => items[below(items.length)];

const { requests, wait } = openBrowser({ mock });
const open = (index) => new TimelineStore({ url: `/${index}`, name: `person-${index}` }, element(), () => {});
const people = [0, 1, 2].map((index) => ({ store: open(index), online: true }));
const tally = { confirmed: 0, merged: 0, asked: 0 };
const applied = new Set();
let words = 0;
let saved;

async function readSaved() {
  const { entries, scenes, clips } = (await ask({ person: 0, method: "GET", path: "entries" })).body;
  const before = saved;
  saved = [...entries, ...scenes, ...clips].sort((a, b) => a.start - b.start);
  return before;
}

const isSame = (a, b) => a && b && a.kind === b.kind && FIELDS.every((field) => a[field] === b[field]);

/** A person's work may only give way to an edit that names it as what its author saw, and stays safe from reruns. */
function assertNothingVanished(before, edit = []) {
  for (const row of before.filter(({ edited }) => edited)) {
    const now = saved.find(({ id }) => id === row.id);
    const own = edit.filter((change) => change.id === row.id || isSame(change.before, row));
    const story = JSON.stringify({ row, now, edit });
    for (const field of FIELDS.filter((name) => now?.[name] !== row[name])) {
      const isChosen = ({ before, after }) => before?.[field] === row[field] && after?.[field] === now?.[field];
      assert.ok(own.some(isChosen), `${field} vanished: ${story}`);
    }
    if (now && !now.edited)
      assert.ok(
        own.some(({ after }) => isSame(after, now)),
        `left to a rerun: ${story}`,
      );
  }
}

function assertLanded(edit, earlier) {
  for (const { id, before, after } of edit) {
    const now = saved.find((row) => row.id === id) ?? saved.find((row) => isSame(row, after));
    const own = FIELDS.filter((field) => !after || before?.[field] !== after[field]);
    for (const field of own) assert.equal(now?.[field], after?.[field], JSON.stringify({ before, after, now }));
    const found = earlier.find((row) => row.id === id);
    if (before && found && !isSame(before, found)) tally.merged++;
  }
}

async function deliver({ mayBeLost }) {
  const [request] = requests.splice(below(requests.length), 1);
  const [, person, path] = request.url.match(/^\/(\d)\/(.*)/);
  if (!people[person].online) return request.disconnect();
  const { status, body } = await ask({ person: Number(person), method: request.method, path, body: request.body });
  assert.ok([200, 409].includes(status), body);
  if (request.method === "PUT") {
    const isFirst = status === 200 && !applied.has(path);
    const before = await readSaved();
    assertNothingVanished(before, isFirst ? request.body.changes : []);
    if (isFirst) assertLanded(request.body.changes, before);
    if (isFirst) tally.confirmed = applied.add(path).size;
  }
  if (mayBeLost && !below(8)) return request.disconnect();
  return status === 200 ? request.reply(body) : request.fail(status, body);
}

function edit(store) {
  const rows = store.ofKind(oneOf(["entry", "entry", "entry", "scene", "clip"]));
  const row = oneOf(rows.slice(0, 3)); // so that people often meet
  if (!row) return;
  const time = Math.max(0, Math.min(36, row.start + below(120) / 10 - 2));
  const reword = () => store.edit(changes.reword(row, { text: `Text ${++words}` }), { run: below(3) });
  const move = () => store.edit(changes.move(row, oneOf(["start", "end"]), time, below(2) ? rows : []));
  const actions = [
    ...[reword, reword, reword, move, move],
    () => row.kind === "clip" && store.edit(changes.reword(row, { detail: `Summary ${++words}` })),
    () => row.kind === "entry" && store.edit(changes.deleteEntry(row), { keepOut: true }),
    () => store.edit(changes.add(time, time + 2, { state: !below(2) })),
    () => store.edit(changes.split(row, time)),
    () => store.edit(changes.join(row, rows)),
    () => store.undo(),
    () => store.redo(),
  ];
  try {
    oneOf(actions)();
  } catch (error) {
    if (!(error instanceof changes.InvalidEdit)) throw error;
  }
}

/** Keeping one's own may overwrite only one's own fields, and the clashes that the notice shows. */
function decide(store) {
  const [refusal] = store.refusals;
  if (!refusal) return;
  tally.asked++;
  if (below(2)) return store.discardMine(refusal.id);
  const shown = new Map(refusal.changes.map((change) => [change.id, [change, clashes(change, store.find(change.id))]]));
  store.keepMine(refusal.id);
  for (const { id, before, after } of store.outbox.waiting.at(-1).body.changes) {
    const [original, clashing] = shown.get(id);
    for (const field of FIELDS.filter((name) => before && before[name] !== after?.[name])) {
      const wasSeen = before[field] === (original.before ?? original.after)[field];
      assert.ok(wasSeen || clashing.includes(field) || clashing.includes("row"), JSON.stringify({ original, before }));
    }
  }
}

async function settle() {
  do {
    while (requests.length) await deliver({ mayBeLost: false });
    await wait(2000);
  } while (requests.length);
}

const poll = (store) => void store.load().catch(() => {});

await readSaved();
for (const { store } of people) poll(store);
await settle();
for (let step = 0; step < STEPS; step++) {
  const person = oneOf(people);
  const roll = below(20);
  if (roll < 11) edit(person.store);
  else if (roll < 14) poll(person.store);
  else if (roll < 17) decide(person.store);
  else if (roll < 19) person.online = !person.online;
  else {
    await ask({ rerun: below(1000) });
    assertNothingVanished(await readSaved());
  }
  for (let count = below(3); count && requests.length; count--) await deliver({ mayBeLost: true });
  await wait(1000);
}

for (const person of people) person.online = true;
await settle();
for (const { store } of people) {
  while (store.refusals.length) {
    decide(store);
    await settle();
  }
}
for (const { store } of people) poll(store);
await settle();
for (const { store } of people) assert.deepEqual([store.rows, store.outbox.refused], [saved, []]);
console.log(JSON.stringify({ tally }));
input.close();
