// Mark done first sends the edits that this browser still keeps for the recording.

import { Outbox } from "./outbox.js";
import { formatCount, toast } from "./ui.js";

/**
 * Throws, with a message for the person, unless the server now has every edit.
 * @param {string} name
 */
async function sendKeptEdits(name) {
  const { length } = await Outbox.sendKept(name);
  if (length) throw new Error(`${formatCount(length, "change")} could not be saved. Choose Label to see why.`);
}

document.addEventListener("click", async ({ target, detail }) => {
  // The second half of a double click would land on Reopen.
  if (!(target instanceof HTMLButtonElement && target.matches(".marking")) || detail > 1) return;
  try {
    if (target.dataset.outbox) await sendKeptEdits(target.dataset.outbox);
    target.dispatchEvent(new Event("mark"));
  } catch (error) {
    toast(`Not marked done. ${/** @type {Error} */ (error).message}`, { bad: true });
  }
});
