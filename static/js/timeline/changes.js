// @ts-nocheck
// What each action does to timeline entries, scenes or clip states, which all have the shape of an entry.
// A change is an entry's `id`, with the entry `before` and `after` it.

import { newId } from "../api.js";

const MIN_DURATION = 0.1;
const TOUCH_TOLERANCE = 0.05;
const UNDESCRIBED = "This entry has not been described yet.";
const NUMBERED_SCENE = /^Scene \d+$/;
const BLANK = { kind: "entry", detail: "", conflicts: [], extra: {} };

/** Its message is shown to the user. */
export class InvalidEdit extends Error {}

const rounded = (seconds) => Math.round(seconds * 1000) / 1000;
const created = ({ id, made_by, ...entry }) => ({
  id: newId(),
  before: null,
  after: { ...BLANK, ...entry, edited: true },
});
const changed = (entry, fields) => ({ id: entry.id, before: entry, after: { ...entry, ...fields, edited: true } });

export const NOUNS = { entry: "action", scene: "scene", clip: "clip state" };

export const isAction = (entry) => entry.subject === null;

export function add(start, end, { state }) {
  const words = state ? { subject: "something", text: "New state" } : { subject: null, text: "New action" };
  return [created({ start: rounded(start), end: rounded(end), ...words, conflicts: [UNDESCRIBED] })];
}

export function deleteEntry(entry) {
  return [{ id: entry.id, before: entry, after: null }];
}

export function reword(entry, fields) {
  const conflicts = entry.conflicts.filter((conflict) => !(fields.text && conflict === UNDESCRIBED));
  return [changed(entry, { ...fields, conflicts })];
}

export function settle(entry, conflict) {
  return [changed(entry, { conflicts: entry.conflicts.filter((each) => each !== conflict) })];
}

export function dropExtraKeys(entry) {
  return [changed(entry, { extra: {} })];
}

/** Move the `bound`, "start" or "end". Any action among `neighbours` that touched it follows, if it has room. */
export function move(entry, bound, to, neighbours) {
  const time = rounded(to);
  const hasRoom = ({ after }) => rounded(after.end - after.start) >= MIN_DURATION;
  const own = changed(entry, { [bound]: time });
  if (!hasRoom(own)) throw new InvalidEdit("It must end after it starts.");
  const oppositeBound = bound === "start" ? "end" : "start";
  const touches = (other) => other.id !== entry.id && Math.abs(other[oppositeBound] - entry[bound]) <= TOUCH_TOLERANCE;
  const touching = isAction(entry) ? neighbours.filter(isAction).filter(touches) : [];
  return [own, ...touching.map((other) => changed(other, { [oppositeBound]: time })).filter(hasRoom)];
}

/** Split at `time` if that is inside the entry, and otherwise in the middle. */
export function split(entry, time) {
  if (entry.end - entry.start < 2 * MIN_DURATION) throw new InvalidEdit("This is too short to split.");
  const inside = entry.start + MIN_DURATION <= time && time <= entry.end - MIN_DURATION;
  const cut = rounded(inside ? time : (entry.start + entry.end) / 2);
  return [created({ ...entry, start: cut }), changed(entry, { end: cut })];
}

/** Join with the next action, or the next state of the same subject. */
export function join(entry, entries) {
  const next = entries.slice(entries.indexOf(entry) + 1).find(({ subject }) => subject === entry.subject);
  if (!next)
    throw new InvalidEdit(`There is no later ${isAction(entry) ? NOUNS[entry.kind] : `state of “${entry.subject}”`}.`);
  const whole = {
    end: Math.max(entry.end, next.end),
    text: joinTexts(entry.text, next.text),
    detail: joinTexts(entry.detail, next.detail),
    conflicts: [...new Set([...entry.conflicts, ...next.conflicts])],
    extra: { ...next.extra, ...entry.extra },
  };
  return [changed(entry, whole), ...deleteEntry(next)];
}

/** A scene's number says nothing, so it gives way to any other words. */
function joinTexts(...texts) {
  return [...new Set(texts)].filter((text) => text && !NUMBERED_SCENE.test(text)).join(" ") || texts[0];
}
