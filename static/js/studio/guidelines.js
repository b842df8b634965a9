import { setUpGuidelines } from "../guidelines.js";
import { byId } from "../ui.js";

/**
 * Opens the guidelines at the chosen span's label, or the pen's. Returns its key binding.
 * @param {any} labelling
 * @param {(event: KeyboardEvent) => void} [takeAgreed] An adjudicator's G, which leaves Shift+G for the guidelines.
 */
export function setUpGuidelinesKey(labelling, takeAgreed) {
  const openAt = setUpGuidelines(/** @type {HTMLDialogElement} */ (byId("guidelines")));
  const open = () => openAt(labelling.chosen?.labels[0] ?? labelling.pen);
  byId("open-guidelines")?.addEventListener("click", open);
  return { g: (/** @type {KeyboardEvent} */ event) => (takeAgreed && !event.shiftKey ? takeAgreed(event) : open()) };
}
