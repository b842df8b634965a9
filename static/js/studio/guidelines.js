import { setUpGuidelines } from "../guidelines.js";
import { byId } from "../ui.js";

/**
 * Opens the guidelines at the chosen span's label, or the pen's. Returns its key binding.
 * @param {any} labelling
 */
export function setUpGuidelinesKey(labelling) {
  const openAt = setUpGuidelines(/** @type {HTMLDialogElement} */ (byId("guidelines")));
  const open = () => openAt(labelling.chosen?.labels[0] ?? labelling.pen);
  byId("open-guidelines")?.addEventListener("click", open);
  return { 0: open };
}
