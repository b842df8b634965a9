// @ts-nocheck
import { formatPeriod, formatTime, parseTime } from "../time.js";
import { byId, toast } from "../ui.js";
import { NoteField } from "./note-field.js";
import { isDetached } from "./span-list.js";

/** The label buttons, and the bar with a hint or the chosen span's details. Returns its key bindings. */
export function setUpInspector(labelling, transcript, suggestionControls) {
  const { scheme } = labelling;
  const note = byId("note");
  const referenceFields = [...document.querySelectorAll("[data-bound]")];
  const noteField = new NoteField(note, labelling);

  function show() {
    const { pen, markedTimes, passage, suggestionId } = labelling;
    const chosen = noteField.openSpan ?? labelling.chosen;
    for (const [name, button] of scheme.buttons) {
      const used = Boolean(chosen?.labels.includes(name));
      button.ariaPressed = pen ? name === pen : used;
      button.hidden = !used && !scheme.active.includes(name);
    }
    transcript.element.classList.toggle("with-pen", Boolean(pen));
    const mode = chosen ? "chosen" : suggestionId ? "suggestion" : markedTimes ? "marked" : pen ? "pen" : "idle";
    for (const part of byId("inspector").children) part.hidden = part.dataset.mode !== mode;
    byId("pen").textContent = pen;
    const { start, end } = markedTimes ?? {};
    if (markedTimes) byId("marked").textContent = end ? formatPeriod(start, end) : `${formatTime(start)} onward`;
    noteField.show(chosen);
    if (!chosen) return;
    byId("chosen-time").textContent = formatPeriod(chosen.extent.start, chosen.extent.end);
    byId("attach").hidden = !isDetached(chosen);
    for (const [n, field] of referenceFields.entries()) {
      if (field !== document.activeElement)
        field.value = passage?.reference.length ? formatTime(passage.reference[n]) : "";
    }
  }

  function onReferenceTyped({ target }) {
    const text = target.value.trim();
    const seconds = parseTime(text);
    if (!Number.isNaN(seconds)) {
      const { duration } = labelling.experiment ?? {};
      if (seconds > duration) toast(`The experiment ends at ${formatTime(duration)}.`, { bad: true });
      else labelling.markTime(target.dataset.bound, seconds);
    } else if (text) toast("Write the time as 1:02:03, 2:03 or a number of seconds.", { bad: true });
    else if (labelling.passage) labelling.change(labelling.passage, { reference: [] }, "the link to the experiment");
  }

  for (const [name, button] of scheme.buttons) {
    button.addEventListener(
      "click",
      (event) => suggestionControls?.acceptAs(name, event) || labelling.clickLabel(name),
    );
  }
  for (const field of referenceFields) field.addEventListener("change", onReferenceTyped);
  for (const button of document.querySelectorAll("[data-marks]")) {
    button.addEventListener("click", () => labelling.markTime(button.dataset.marks));
  }
  for (const field of [note, ...referenceFields]) {
    field.addEventListener("keydown", ({ key, isComposing }) => {
      if (!isComposing && (key === "Enter" || key === "Escape")) transcript.element.focus();
    });
    field.addEventListener("blur", show);
  }
  byId("drop-marked").addEventListener("click", () => labelling.deselect());
  byId("attach").addEventListener("click", () => labelling.moveToSelection());
  byId("delete").addEventListener("click", () => labelling.deleteChosen());
  labelling.addEventListener("change", show);

  const labelKeys = scheme.active.slice(0, 9).map((name, index) => {
    const label = ({ shiftKey, key }) => labelling.label(name, shiftKey && !/\d/.test(key));
    return [index + 1, (event) => suggestionControls?.acceptAs(name, event) || label(event)];
  });
  return {
    ...Object.fromEntries(labelKeys),
    m: () => (labelling.chosen ? note.focus() : toast("Choose a span first.")),
  };
}
