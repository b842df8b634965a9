// @ts-nocheck
import { byId } from "../ui.js";

/** Show a dialog. Gives the `choice` that was pressed and its form's fields, or nothing if it is cancelled. */
export function showDialog(id, { keep = false } = {}) {
  const [dialog, form] = [byId(id), byId(id).querySelector("form")];
  if (!keep) form.reset();
  dialog.showModal();
  return new Promise((resolve) => {
    form.onsubmit = ({ submitter }) => {
      // Close it now, so that the next key press reaches the page.
      dialog.close();
      resolve({ choice: submitter.value, ...Object.fromEntries(new FormData(form)) });
      return false;
    };
    dialog.onclose = () => dialog.open || resolve();
  });
}

export async function askReason(title) {
  byId("reject-title").textContent = title;
  const reply = await showDialog("reject");
  return reply && { reason: reply.choice, note: reply.note };
}

for (const choices of document.querySelectorAll("dialog .choices")) {
  // The second half of the double click that opened the dialog must not choose in it.
  choices.addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
  choices.closest("dialog").addEventListener("keydown", (event) => {
    if (event.target.matches("input")) return;
    const buttons = [...choices.children];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const pressed = buttons[event.code.match(/^Digit(\d)$/)?.[1] - 1];
    if (step) buttons.at((buttons.indexOf(event.target) + step) % buttons.length).focus();
    else if (pressed) pressed.click();
    else if (event.key === "n") buttons[0].form.elements.note?.focus();
    else return;
    event.preventDefault();
  });
}

// “Another reason” needs a note, and Enter then sends it. After any other note, Enter goes back to the reasons.
const { note } = byId("reject").querySelector("form").elements;
const other = byId("reject").querySelector("[value=other]");
let noteIsReason = false;
other.addEventListener("click", (event) => {
  if (note.value.trim()) return;
  event.preventDefault();
  noteIsReason = true;
  note.focus();
});
note.addEventListener("blur", () => {
  noteIsReason = false;
});
note.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  if (noteIsReason) other.click();
  else other.parentElement.firstElementChild.focus();
});
