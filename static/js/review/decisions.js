// @ts-nocheck
// Accepting, rejecting, undoing and the other requests about the open item.

import { byId, toast } from "../ui.js";
import { ensureSaved, undoMany } from "./bulk.js";
import { askReason, showDialog } from "./dialogs.js";
import { HAS_VOTES, isSettling } from "./states.js";
import { undoSwap } from "./swap.js";

let awaitingSave = false;

/** The open item once its edits are saved. Undefined if one was refused or the reviewer has moved on. */
async function savedCard(page) {
  if (awaitingSave) return;
  const { id, cards } = page;
  page.draft.commit();
  const refusedCount = cards.outbox.refused.length;
  awaitingSave = true;
  const saved = await cards.waitUntilSaved(id);
  awaitingSave = false;
  return id === page.id && cards.outbox.refused.length === refusedCount ? { ...page.card, saved } : undefined;
}

function decide(page, card, verdict) {
  byId("comment").requestSubmit();
  const settles = isSettling(card);
  const state = HAS_VOTES && !settles ? "voted" : verdict.decision;
  page.change(card, { kind: "decide", ...verdict, ...(settles && { settles }) }, { state });
  page.queue.update(card.id, { decided: true });
  page.open(page.queue.undecidedAfter(card.id));
}

/** A distractor that is still in its field is put in, and the reviewer sees the result before it is accepted. */
function useTypedDistractor() {
  const form = byId("write");
  if (byId("spare").hidden || !form.elements.text.value.trim()) return false;
  form.requestSubmit();
  if (!form.elements.text.value) toast("The distractor that you typed is in. Check it, then accept.");
  return true;
}

export async function accept(page) {
  if (useTypedDistractor()) return;
  const card = await savedCard(page);
  if (!card) return;
  if (card.saved && card.broken) throw new Error("A broken set cannot be accepted. Mend it by a swap, or reject it.");
  if (card.saved && card.excluded) throw new Error("It touches an excluded stretch, so it cannot be accepted.");
  // An unsaved edit may have fixed the faults. If it has not, the server will refuse the decision.
  const faults = card.saved ? card.faults : {};
  const overrides = Object.keys(faults);
  if (!overrides.length) return decide(page, card, { decision: "accepted" });
  const rows = Object.values(faults).map((textContent) => Object.assign(document.createElement("li"), { textContent }));
  const list = byId("override").querySelector("ul");
  list.replaceChildren(...rows);
  const reply = await showDialog("override");
  if (reply) decide(page, card, { decision: "accepted", note: reply.note, overrides });
}

export async function reject(page) {
  page.draft.commit();
  const { card } = page;
  const rejection = await askReason(card.members ? "Why reject the whole set?" : "Why reject it?");
  if (rejection) decide(page, card, { decision: "rejected", ...rejection });
}

export async function undo(page) {
  page.draft.commit();
  const step = page.undoStack.value.at(-1);
  if (!step) return toast("There is nothing to undo.");
  if (step.bulk) await undoMany(page, step.bulk);
  if (step.swap) await ensureSaved(page);
  page.undoStack.value = page.undoStack.value.filter((each) => each !== step);
  if (step.bulk) return;
  if (step.swap) return undoSwap(page, step);
  const now = page.cards.get(step.item);
  // A stamp that is a version rather than a change's id means that a job has regenerated the item.
  if (now?.stamp.startsWith("v")) {
    return toast("That item has been rewritten since. Its history has the earlier wording.");
  }
  page.cards.change({ id: step.item, ...step.before }, { kind: "undo", change_id: step.id }, step.before);
  page.queue.update(step.item, { decided: false });
  if (step.item !== page.id) page.open(step.item);
  toast("Undone.");
}

export async function answer(page) {
  if (page.chosen === undefined) return toast("Choose an option first.");
  const { card, chosen } = page;
  try {
    await page.cards.answer(card, chosen);
  } catch (error) {
    page.refetch();
    throw error;
  }
  if (page.id === card.id) page.choose(page.card.options.indexOf(card.options[chosen]));
}

export function adoptQuote(page, quote) {
  page.draft.commit();
  page.change(page.card, { kind: "adopt", quote }, { state: "draft" });
}

export function restore(page, { number, ...wording }) {
  page.draft.commit();
  page.change(page.card, { kind: "restore", number }, { ...wording, state: "draft" });
}

let lastRegenerated;

export async function regenerate(page) {
  const { distractors_only: onlyDistractors } = byId("regenerate").querySelector("form").elements;
  onlyDistractors.disabled = onlyDistractors.parentElement.hidden = Boolean(page.card.members);
  byId("regenerate-title").textContent = page.card.members ? "Regenerate the whole set" : "Regenerate";
  const reply = await showDialog("regenerate", { keep: lastRegenerated === page.id });
  lastRegenerated = page.id;
  const card = reply && (await savedCard(page));
  if (!card) return;
  if (!card.saved) throw new Error("Your edits have not reached Benchside yet. Try again once they are saved.");
  const { choice: _, ...fields } = reply;
  const values = { ...fields, version: card.version };
  await htmx.ajax("POST", `/items/${card.id}/rewrite`, { source: byId("regenerate"), values, swap: "none" });
  await page.refetch();
}
