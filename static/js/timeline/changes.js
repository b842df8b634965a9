// What each action does to the entries. A change is an entry's `id`, with the entry `before` and `after` it.

import { newId } from "../api.js";

const SHORTEST = 0.1;
const TOUCHING = 0.05;
const UNWRITTEN = "This entry has not been described yet.";

/** An action that cannot be done, with the reason as its author should read it. */
export class Impossible extends Error {}

const rounded = (seconds) => Math.round(seconds * 1000) / 1000;
const created = (entry) => ({ id: newId(), before: null, after: { conflicts: [], extra: {}, ...entry, edited: true } });
const changed = (entry, fields) => ({ id: entry.id, before: entry, after: { ...entry, ...fields, edited: true } });

export const isAction = (entry) => entry.subject === null;

export function add(start, end, { state }) {
  const words = state ? { subject: "something", text: "New state" } : { subject: null, text: "New action" };
  return [created({ start: rounded(start), end: rounded(end), ...words, conflicts: [UNWRITTEN] })];
}

export function remove(entry) {
  return [{ id: entry.id, before: entry, after: null }];
}

export function reword(entry, fields) {
  const conflicts = entry.conflicts.filter((conflict) => !(fields.text && conflict === UNWRITTEN));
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
  const hasRoom = ({ after }) => rounded(after.end - after.start) >= SHORTEST;
  const own = changed(entry, { [bound]: time });
  if (!hasRoom(own)) throw new Impossible("An entry must end after it starts.");
  const facing = bound === "start" ? "end" : "start";
  const touches = (other) => other.id !== entry.id && Math.abs(other[facing] - entry[bound]) <= TOUCHING;
  const touching = isAction(entry) ? neighbours.filter(isAction).filter(touches) : [];
  return [own, ...touching.map((other) => changed(other, { [facing]: time })).filter(hasRoom)];
}

/** In the middle, unless `time` is inside the entry. */
export function split(entry, time) {
  if (entry.end - entry.start < 2 * SHORTEST) throw new Impossible("This entry is too short to split.");
  const inside = entry.start + SHORTEST <= time && time <= entry.end - SHORTEST;
  const cut = rounded(inside ? time : (entry.start + entry.end) / 2);
  return [created({ ...entry, start: cut }), changed(entry, { end: cut })];
}

/** With the next action, or the next state of the same thing. */
export function join(entry, entries) {
  const next = entries.slice(entries.indexOf(entry) + 1).find(({ subject }) => subject === entry.subject);
  if (!next) throw new Impossible(`There is no later ${isAction(entry) ? "action" : `state of “${entry.subject}”`}.`);
  const whole = {
    end: Math.max(entry.end, next.end),
    text: [...new Set([entry.text, next.text])].join(" "),
    conflicts: [...new Set([...entry.conflicts, ...next.conflicts])],
    extra: { ...next.extra, ...entry.extra },
  };
  return [changed(entry, whole), ...remove(next)];
}

/** The same change, made to the entry as it is `now`. Whatever it did not touch stays as the other author left it. */
export function rebase({ id, before, after }, now = null) {
  if (!before || !after || !now) return { id, before: now, after };
  const own = Object.entries(after).filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name]));
  return changed(now, Object.fromEntries(own));
}
