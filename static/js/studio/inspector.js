import { clock, period } from "../time.js";
import { byId, toast } from "../ui.js";
import { isLoose } from "./span-list.js";

/** The label buttons, and the bar under the transcript: a hint, or the chosen span's details. Returns its keys. */
export function inspect(labelling, transcript) {
  const { contents, scheme } = labelling;
  const note = byId("note");
  const moment = [...document.querySelectorAll("[data-bound]")];
  let noted;

  function show() {
    const { chosen, pen, marked, passage } = labelling;
    for (const [name, button] of scheme.buttons) {
      const used = Boolean(chosen?.labels.includes(name));
      button.ariaPressed = pen ? name === pen : used;
      button.hidden = !used && !scheme.offered.includes(name);
    }
    transcript.element.classList.toggle("with-pen", Boolean(pen));
    const mode = chosen ? "chosen" : marked ? "marked" : pen ? "pen" : "idle";
    for (const part of byId("inspector").children) part.hidden = part.dataset.mode !== mode;
    byId("pen").textContent = pen;
    if (marked)
      byId("marked").textContent = marked.end ? period(marked.start, marked.end) : `${clock(marked.start)} onward`;
    if (chosen?.id !== noted?.id) saveNote();
    if (chosen?.id !== noted?.id || note.value === noted?.note) {
      noted = chosen;
      note.value = chosen?.note ?? "";
    }
    if (!chosen) return;
    byId("chosen-time").textContent = period(chosen.extent.start, chosen.extent.end);
    byId("attach").hidden = !isLoose(chosen);
    for (const [n, field] of moment.entries())
      field.value = passage.reference.length ? clock(passage.reference[n]) : "";
  }

  function saveNote() {
    if (!noted || note.value === noted.note) return;
    note.value = note.value.trim();
    noted = { ...noted, note: note.value };
    labelling.change(contents.span(noted.id), { note: note.value }, "the note");
  }

  function typeMoment({ target }) {
    const text = target.value.trim();
    if (/^\d+(:\d\d?){0,2}(\.\d+)?$/.test(text)) {
      const seconds = text.split(":").reduce((sum, part) => sum * 60 + Number(part), 0);
      labelling.markTime(target.dataset.bound, seconds);
    } else if (text) toast("Write the time as 1:02:03, 2:03 or a number of seconds.", { bad: true });
    else labelling.change(labelling.passage, { reference: [] }, "the link to the experiment");
  }

  for (const [name, button] of scheme.buttons) button.addEventListener("click", () => labelling.pick(name));
  for (const field of moment) field.addEventListener("change", typeMoment);
  for (const button of document.querySelectorAll("[data-marks]")) {
    button.addEventListener("click", () => labelling.markTime(button.dataset.marks));
  }
  for (const field of [note, ...moment]) {
    field.addEventListener("keydown", ({ key, isComposing }) => {
      if (!isComposing && (key === "Enter" || key === "Escape")) transcript.element.focus();
    });
  }
  note.addEventListener("blur", saveNote);
  window.addEventListener("pagehide", saveNote);
  byId("attach").addEventListener("click", () => labelling.moveToSelection());
  byId("delete").addEventListener("click", () => labelling.remove());
  labelling.addEventListener("change", show);

  const labelKeys = scheme.offered.slice(0, 9).map((name, index) => {
    return [index + 1, ({ shiftKey, key }) => labelling.label(name, shiftKey && !/\d/.test(key))];
  });
  return {
    ...Object.fromEntries(labelKeys),
    m: () => (labelling.chosen ? note.focus() : toast("Choose a span first.")),
  };
}
