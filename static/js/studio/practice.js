// The studio in a practice round, where only spans can be changed.

import { formatCount, toast } from "../ui.js";

const TRANSCRIPT_KEYS = ["Enter", "w", "k", "v", "h"];

/**
 * Finishing waits for the edits that are on their way. Returns the key bindings that replace the studio's.
 * @param {HTMLElement} finish
 * @param {any} sync
 * @param {EventTarget} exclusions
 */
export function setUpPractice(finish, { outbox, contents }, exclusions) {
  // They decide which lines there are and whether the video plays. The outbox outlasts the reload.
  exclusions.addEventListener("change", () => location.reload());
  finish.addEventListener("click", async () => {
    while (outbox.waiting.length && !outbox.sendError) await new Promise((resolve) => setTimeout(resolve, 50));
    const unsaved = outbox.waiting.length + outbox.refused.length;
    if (unsaved) toast(`Not finished: ${formatCount(unsaved, "change")} could not be saved yet.`, { bad: true });
    else if (!contents.spans.length) toast("Label the lines first. Finishing shows you the agreed spans.");
    else finish.dispatchEvent(new Event("finish"));
  });
  const refuse = () => toast("Only spans can be changed in a practice round.");
  return Object.fromEntries(TRANSCRIPT_KEYS.map((key) => [key, refuse]));
}
