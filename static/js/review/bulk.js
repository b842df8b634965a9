// @ts-nocheck
// Deciding many items at once. They are sent in batches.

import { newId, put } from "../api.js";
import { byId, formatCount, toast } from "../ui.js";
import { askReason, showDialog } from "./dialogs.js";
import { countItems } from "./queue.js";
import { HAS_VOTES } from "./states.js";

const VERBS = HAS_VOTES
  ? { accepted: "Voted to accept", rejected: "Voted to reject", draft: "Took back your vote on" }
  : { accepted: "Accepted", rejected: "Rejected", draft: "Put back" };

export async function decideMany(page) {
  page.draft.commit();
  if (page.queue.isPartial && !page.queue.marked.size) {
    await page.queue.complete();
    if (document.querySelector("dialog[open]")) return;
  }
  const { entries, marked } = page.queue;
  // What was decided since the queue was listed is left as it is, unless it is marked.
  const listed = entries.filter((entry) => (marked.size ? marked.has(entry.id) : entry.state === entry.loadedState));
  if (!listed.length) return toast("There is nothing in the queue to decide.");
  // A decision is overturned only if its item was picked, by a mark or by its state.
  const picked = marked.size || byId("filters").elements.state.value !== "all";
  const open = picked ? listed : listed.filter(({ state }) => state === "draft");
  const name = (some) => formatCount(countItems(some), marked.size ? "marked item" : "item");
  byId("bulk-title").textContent = marked.size ? `Decide the ${name(listed)}` : `Decide ${name(listed)} in the queue`;
  Object.assign(byId("bulk-decided"), {
    hidden: open.length === listed.length,
    textContent: `Accepting and rejecting take only the ${name(open)} waiting. Mark an item to change its decision.`,
  });
  const decision = (await showDialog("bulk"))?.choice;
  if (!decision) return;
  const targets = decision === "draft" ? listed : open;
  if (!targets.length) return toast("No item in the queue is waiting.");
  const rejection = decision === "rejected" ? await askReason(`Why reject ${name(targets)}?`) : {};
  if (!rejection) return;

  const [size, batches] = [Number(byId("desk").dataset.maxBulk), []];
  targets.sort((a, b) => a.recordingNumber - b.recordingNumber);
  for (let at = 0; at < targets.length; at += size) {
    const stamps = Object.fromEntries(targets.slice(at, at + size).map(({ id, stamp }) => [id, stamp]));
    batches.push({ id: newId(), body: { kind: "decide", decision, ...rejection, stamps } });
  }
  await ensureSaved(page);
  page.pushUndo({ bulk: batches.map(({ id }) => id) });
  await send(page, batches, VERBS[decision]);
}

export async function undoMany(page, ids) {
  await ensureSaved(page);
  const batches = ids.map((id) => ({ id: newId(), body: { kind: "undo", change_id: id } }));
  await send(page, batches, "Undid the decision on");
}

export async function ensureSaved({ cards }) {
  const last = cards.outbox.waiting.at(-1);
  if (last && !(await cards.waitUntilSaved(last.item))) {
    throw new Error("Your earlier changes have not reached Benchside yet. Try again once they are saved.");
  }
}

async function send(page, batches, verb) {
  const totals = { done: [], faulty: [], stale: [], overtaken: [] };
  byId("desk").inert = true;
  try {
    for (const [number, { id, body }] of batches.entries()) {
      if (batches.length > 1) toast(`Working: ${Math.round((100 * number) / batches.length)}%`);
      const outcome = await put(`${page.url}/decisions/${id}`, body).catch((error) => {
        throw new Error(`Stopped after ${formatCount(totals.done.length, "item")}. ${error.message}`);
      });
      for (const name of Object.keys(totals)) totals[name].push(...outcome[name]);
    }
  } finally {
    byId("desk").inert = false;
    page.cards.clearCache();
    await page.loadQueue({ stay: false }).catch(() => page.open(page.id));
  }
  const { done, faulty, stale, overtaken } = totals;
  const skipped = [...faulty, ...stale, ...overtaken];
  page.queue.markOnly(skipped);
  const report = [
    `${verb} ${formatCount(done.length, "item")}.`,
    faulty.length && `Skipped ${faulty.length} with a hard fault.`,
    stale.length && `Skipped ${formatCount(stale.length, "stale item")}.`,
    overtaken.length && `Skipped ${overtaken.length} that someone else had changed.`,
    page.queue.marked.size && "Those in the queue are marked.",
  ];
  toast(report.filter(Boolean).join(" "), { bad: skipped.length > 0 });
}
