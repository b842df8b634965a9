// Deciding the open item, and the other things that are sent about it.

import { byId, toast } from "../ui.js";
import { undoMany } from "./bulk.js";
import { ask, askReason } from "./dialogs.js";

let waiting = false;

/** The open item once its edits have been checked, unless one was refused or the reviewer has moved on. */
async function checked(desk) {
  if (waiting) return;
  const { id, cards } = desk;
  desk.draft.commit();
  const refusals = cards.outbox.refused.length;
  waiting = true;
  const saved = await cards.settled(id);
  waiting = false;
  return id === desk.id && cards.outbox.refused.length === refusals ? { ...desk.card, saved } : undefined;
}

function decide(desk, card, verdict) {
  desk.change(card, { kind: "decide", ...verdict }, { state: verdict.decision });
  desk.queue.update(card.id, { decided: true });
  desk.open(desk.queue.undecidedAfter(card.id));
}

export async function accept(desk) {
  const card = await checked(desk);
  if (!card) return;
  // An edit that is still on its way may have mended them. If it has not, the server will say so.
  const faults = card.saved ? card.faults : {};
  const overrides = Object.keys(faults);
  if (!overrides.length) return decide(desk, card, { decision: "accepted" });
  const line = (textContent) => Object.assign(document.createElement("li"), { textContent });
  byId("override")
    .querySelector("ul")
    .replaceChildren(...Object.values(faults).map(line));
  const reply = await ask("override");
  if (reply) decide(desk, card, { decision: "accepted", note: reply.note, overrides });
}

export async function reject(desk) {
  desk.draft.commit();
  const { card } = desk;
  const why = await askReason("Why reject it?");
  if (why) decide(desk, card, { decision: "rejected", ...why });
}

export async function undo(desk) {
  desk.draft.commit();
  const deed = desk.deeds.value.at(-1);
  if (!deed) return toast("There is nothing to undo.");
  if (deed.bulk) await undoMany(desk, deed.bulk);
  desk.deeds.value = desk.deeds.value.filter((each) => each !== deed);
  if (deed.bulk) return;
  const now = desk.cards.get(deed.item);
  // Only a job leaves a revision whose stamp names no change.
  if (now && now.stamp === `v${now.version}`) {
    return toast("That item has been rewritten since. Its history has the earlier wording.");
  }
  desk.cards.change({ id: deed.item, ...deed.before }, { kind: "undo", change_id: deed.id }, deed.before);
  desk.queue.update(deed.item, { decided: false });
  if (deed.item !== desk.id) desk.open(deed.item);
  toast("Undone.");
}

export async function answer(desk) {
  if (desk.chosen === undefined) return toast("Choose an option first.");
  const { card, chosen } = desk;
  try {
    await desk.cards.answer(card, chosen);
  } catch (error) {
    desk.refetch();
    throw error;
  }
  if (desk.id === card.id) desk.choose(desk.card.options.indexOf(card.options[chosen]));
}

export function comment(desk, text) {
  desk.cards.change(desk.card, { kind: "comment", text });
  desk.draft.keepComment("");
}

export function adopt(desk, quote) {
  desk.draft.commit();
  desk.change(desk.card, { kind: "adopt", quote }, { state: "draft" });
}

export function restore(desk, { number, ...wording }) {
  desk.draft.commit();
  desk.change(desk.card, { kind: "restore", number }, { ...wording, state: "draft" });
}

let lastRegenerated;

export async function regenerate(desk) {
  const reply = await ask("regenerate", { keep: lastRegenerated === desk.id });
  lastRegenerated = desk.id;
  const card = reply && (await checked(desk));
  if (!card) return;
  if (!card.saved) throw new Error("Your edits have not reached Benchside yet. Try again once they are saved.");
  const { choice: _, ...fields } = reply;
  const values = { ...fields, version: card.version };
  await htmx.ajax("POST", `/items/${card.id}/rewrite`, { source: byId("regenerate"), values, swap: "none" });
  await desk.refetch();
}
