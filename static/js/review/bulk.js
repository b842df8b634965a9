// @ts-nocheck
// Deciding many items at once. They are sent in batches, each of which is applied whole.

import { newId, put } from "../api.js";
import { byId, formatCount, toast } from "../ui.js";
import { askReason, showDialog } from "./dialogs.js";
import { countItems } from "./queue.js";

const VERBS = { accepted: "Accepted", rejected: "Rejected", draft: "Put back" };

export async function decideMany(page) {
  page.draft.commit();
  const { entries, marked } = page.queue;
  // What was decided since the queue was listed is left as it is, unless it is marked.
  const targets = entries.filter((entry) => (marked.size ? marked.has(entry.id) : entry.state === entry.loadedState));
  if (!targets.length) return toast("There is nothing in the queue to decide.");
  const count = formatCount(countItems(targets), marked.size ? "marked item" : "item");
  const subject = marked.size ? `the ${count}` : `${count} in the queue`;
  byId("bulk-title").textContent = `Decide ${subject}`;
  const decision = (await showDialog("bulk"))?.choice;
  const rejection = decision === "rejected" ? await askReason(`Why reject ${subject}?`) : {};
  if (!decision || !rejection) return;

  const [size, batches] = [Number(byId("desk").dataset.maxBulk), []];
  targets.sort((a, b) => a.recording.localeCompare(b.recording));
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
  const totals = { done: [], faulty: [], overtaken: [] };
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
  const { done, faulty, overtaken } = totals;
  page.queue.markOnly([...faulty, ...overtaken]);
  const report = [
    `${verb} ${formatCount(done.length, "item")}.`,
    faulty.length && `Skipped ${faulty.length} with a hard fault.`,
    overtaken.length && `Skipped ${overtaken.length} that someone else had changed.`,
    page.queue.marked.size && "Those in the queue are marked.",
  ];
  toast(report.filter(Boolean).join(" "), { bad: faulty.length + overtaken.length > 0 });
}
