// @ts-nocheck
import { formatTime } from "../time.js";
import { fromTemplate, renderKeyed } from "../ui.js";
import { dropExtraKeys, InvalidEdit, isAction, reword, settle } from "./changes.js";

const SAVE_DELAY_MS = 700;
const TIME = /^(?:(?:(\d+):)?(\d+):)?(\d+(?:[.,]\d*)?)$/;
const EMPTY_MESSAGES = {
  text: "An entry needs some words. To remove it, choose Delete.",
  subject: "A state needs a subject.",
};

const isBound = (field) => field.name === "start" || field.name === "end";

export function parseTime(text) {
  const parts = text.match(TIME)?.slice(1);
  if (!parts) throw new InvalidEdit(`“${text}” is not a time. Write it like 1:23.5.`);
  return parts.reduce((sum, part = "0") => sum * 60 + Number(part.replace(",", ".")), 0);
}

/** The form for the chosen entry. What is typed is saved at each pause, and on leaving the field or the page. */
export class EntryInspector {
  #entry;
  #typing; // the `field` with unsaved text, and the `entry` as it was when the typing began
  #timer;
  #undoRun = Date.now();

  /** `onEdit` takes changes and an undo run; `onMove` takes an entry, a bound, a time and an undo run. */
  constructor(form, { onEdit, onMove }) {
    Object.assign(this, { form, onEdit, onMove, error: form.querySelector("#entry-error") });
    const { start, end, subject, text } = form.elements;
    this.fields = [subject, text, start, end];
    for (const field of this.fields) {
      field.addEventListener("input", () => this.#onInput(field));
      field.addEventListener("keydown", (event) => this.#onKey(field, event));
      field.addEventListener("blur", () => this.#onBlur());
    }
    form.addEventListener("submit", (event) => event.preventDefault());
    window.addEventListener("pagehide", () => this.#save());
    document.addEventListener("visibilitychange", () => this.#save());
  }

  get movesNeighbours() {
    return this.form.elements.linked.checked;
  }

  show(entry) {
    const { form } = this;
    if (entry?.id !== this.#entry?.id) {
      this.#entry = entry;
      this.#save();
      this.#showError();
      form.parentElement.scrollTop = 0;
    }
    this.#entry = entry;
    form.hidden = !entry;
    form.previousElementSibling.hidden = !form.hidden;
    if (!entry) return;
    form.querySelector("h2").textContent = isAction(entry) ? "Action" : "State";
    form.querySelector("#kept").hidden = !entry.edited;
    form.elements.subject.hidden = isAction(entry);
    this.#fill();
    this.#showConflicts(entry);
  }

  focus() {
    const field = this.fields.find((each) => !each.hidden);
    field.focus();
    field.select();
  }

  #fill() {
    const entry = this.#entry;
    for (const field of entry ? this.fields : []) {
      const value = isBound(field) ? formatTime(entry[field.name], 1) : (entry[field.name] ?? "");
      // Saving tidies spaces, which must not vanish from under someone who is between two words.
      const same = field === document.activeElement && normalise(field.value) === value;
      if (field !== this.#typing?.field && !same) field.value = value;
    }
  }

  #showConflicts({ conflicts, extra }) {
    const keys = Object.keys(extra).join(", ");
    const items = conflicts.map((conflict) => ({ conflict }));
    renderKeyed(this.form.querySelector("#doubts"), keys ? [...items, { keys }] : items, ({ conflict, keys }) => {
      const row = fromTemplate("doubt");
      const [words, button] = row.children;
      words.textContent = conflict ?? `Keys that the format lacks: ${keys}.`;
      button.textContent = keys ? "Remove" : "Settle";
      const changes = () => (keys ? dropExtraKeys(this.#entry) : settle(this.#entry, conflict));
      button.addEventListener("click", () => this.onEdit(changes()));
      return row;
    });
  }

  #onInput(field) {
    this.#typing ??= { field, entry: this.#entry };
    this.#showError();
    clearTimeout(this.#timer);
    if (!isBound(field) && normalise(field.value)) this.#timer = setTimeout(() => this.#save(), SAVE_DELAY_MS);
  }

  #onKey(field, event) {
    if (event.isComposing) return;
    const step = isBound(field) && { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (step) {
      this.#save();
      const time = this.#entry[field.name] + step * (event.shiftKey ? 1 : 0.1);
      this.#runAction(field, () => this.onMove(this.#entry, field.name, Math.max(0, time), this.#undoRun));
    } else if (event.key === "Enter" && field.name === "subject") {
      this.form.elements.text.focus();
      this.form.elements.text.select();
    } else if (event.key === "Enter" || event.key === "Escape") {
      field.blur();
    } else {
      return;
    }
    event.preventDefault();
  }

  #onBlur() {
    this.#save();
    this.#undoRun++;
    this.#fill();
  }

  #save() {
    clearTimeout(this.#timer);
    if (!this.#typing) return;
    const { field, entry } = this.#typing;
    const value = normalise(field.value);
    this.#typing = undefined;
    this.#runAction(field, () => {
      if (isBound(field)) return this.onMove(entry, field.name, parseTime(value), this.#undoRun);
      if (!value) throw new InvalidEdit(EMPTY_MESSAGES[field.name]);
      if (value !== entry[field.name]) this.onEdit(reword(entry, { [field.name]: value }), this.#undoRun);
    });
  }

  #runAction(field, action) {
    try {
      action();
      this.#showError();
    } catch (error) {
      if (!(error instanceof InvalidEdit)) throw error;
      this.#showError(`${field.ariaLabel}: ${error.message}`);
    }
  }

  #showError(message = "") {
    Object.assign(this.error, { textContent: message, hidden: !message });
  }
}

function normalise(text) {
  return text.toWellFormed().normalize().replace(/\s+/g, " ").trim();
}
