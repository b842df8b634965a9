// Deciding many items at once. They go in parts, each of which is applied whole.

import { newId, put } from "../api.js";
import { byId, toast } from "../ui.js";
import { ask, askReason } from "./dialogs.js";
import { counted } from "./queue.js";

const VERBS = { accepted: "Accepted", rejected: "Rejected", draft: "Put back" };

export async function decideMany(desk) {
  desk.draft.commit();
  const { entries, marked } = desk.queue;
  // What was decided since the queue was listed is left as it is, unless it is marked.
  const due = entries.filter((entry) => (marked.size ? marked.has(entry.id) : entry.state === entry.listedAs));
  if (!due.length) return toast("There is nothing in the queue to decide.");
  const them = marked.size
    ? `the ${counted(due.length, "marked item")}`
    : `${counted(due.length, "item")} in the queue`;
  byId("bulk-title").textContent = `Decide ${them}`;
  const decision = (await ask("bulk"))?.choice;
  const why = decision === "rejected" ? await askReason(`Why reject ${them}?`) : {};
  if (!decision || !why) return;

  const [size, parts] = [Number(byId("desk").dataset.maxBulk), []];
  due.sort((a, b) => a.recording.localeCompare(b.recording));
  for (let at = 0; at < due.length; at += size) {
    const stamps = Object.fromEntries(due.slice(at, at + size).map(({ id, stamp }) => [id, stamp]));
    parts.push({ id: newId(), body: { kind: "decide", decision, ...why, stamps } });
  }
  await allSaved(desk);
  desk.remember({ bulk: parts.map(({ id }) => id) });
  await send(desk, parts, VERBS[decision]);
}

export async function undoMany(desk, ids) {
  await allSaved(desk);
  const parts = ids.map((id) => ({ id: newId(), body: { kind: "undo", change_id: id } }));
  await send(desk, parts, "Undid the decision on");
}

async function allSaved({ cards }) {
  const last = cards.outbox.waiting.at(-1);
  if (last && !(await cards.settled(last.item))) {
    throw new Error("Your earlier changes have not reached Benchside yet. Try again once they are saved.");
  }
}

async function send(desk, parts, verb) {
  const all = { done: [], faulty: [], overtaken: [] };
  byId("desk").inert = true;
  try {
    for (const [number, { id, body }] of parts.entries()) {
      if (parts.length > 1) toast(`Working: ${Math.round((100 * number) / parts.length)}%`);
      const outcome = await put(`${desk.url}/decisions/${id}`, body).catch((error) => {
        throw new Error(`Stopped after ${counted(all.done.length, "item")}. ${error.message}`);
      });
      for (const name of Object.keys(all)) all[name].push(...outcome[name]);
    }
  } finally {
    byId("desk").inert = false;
    desk.cards.forget();
    await desk.list({ stay: false }).catch(() => desk.open(desk.id));
  }
  const { done, faulty, overtaken } = all;
  desk.queue.markOnly([...faulty, ...overtaken]);
  const report = [
    `${verb} ${counted(done.length, "item")}.`,
    faulty.length && `Skipped ${faulty.length} with a hard fault.`,
    overtaken.length && `Skipped ${overtaken.length} that someone else had changed.`,
    desk.queue.marked.size && "Those in the queue are marked.",
  ];
  toast(report.filter(Boolean).join(" "), { bad: faulty.length + overtaken.length > 0 });
}
