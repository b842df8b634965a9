// @ts-nocheck
import { formatTime, parseTime } from "../time.js";
import { fromTemplate, renderKeyed } from "../ui.js";
import { dropExtraKeys, InvalidEdit, isAction, NOUNS, reword, settle } from "./changes.js";

const SAVE_DELAY_MS = 700;
const EMPTY_MESSAGES = {
  text: "This needs some words, so the old ones stay.",
  subject: "A state needs a subject.",
};

const isBound = (field) => field.name === "start" || field.name === "end";

function typedTime(text) {
  const seconds = parseTime(text);
  if (Number.isNaN(seconds)) throw new InvalidEdit(`“${text}” is not a time. Write it like 1:23.5.`);
  return seconds;
}

/**
 * The form for the chosen entry. What is typed is saved at each pause, and on leaving the field or the page.
 * The field that has the focus is never filled with somebody else's words, which the next keys would add to.
 */
export class EntryInspector {
  #entry;
  #chosen;
  #focused; // the `field`, the `entry` with the value that its text builds on, and whether it has `unsaved` text
  #timer;
  #undoRun = Date.now();

  /**
   * `onEdit` takes changes and an undo run; `onMove` takes an entry, a bound, a time and an undo run, and returns
   * the moved entry. `onTyping` is told whether a field holds unsaved text.
   */
  constructor(form, { onEdit, onMove, onTyping }) {
    Object.assign(this, { form, onEdit, onMove, onTyping, error: form.querySelector("#entry-error") });
    const { start, end, subject, text, detail } = form.elements;
    this.fields = [subject, text, detail, start, end];
    for (const field of this.fields) {
      field.addEventListener("focus", () => this.#onFocus(field));
      field.addEventListener("input", () => this.#onInput(field));
      field.addEventListener("keydown", (event) => this.#onKey(field, event));
      field.addEventListener("blur", () => this.#onBlur(field));
    }
    form.addEventListener("submit", (event) => event.preventDefault());
    window.addEventListener("pagehide", () => this.#save());
    document.addEventListener("visibilitychange", () => this.#save());
  }

  get movesNeighbours() {
    return this.form.elements.linked.checked;
  }

  /** `entry` is missing if nothing is chosen, or if the row with the `chosen` id has gone. */
  show(entry, chosen) {
    const isAnother = chosen !== this.#chosen;
    [this.#entry, this.#chosen] = [entry, chosen];
    if (isAnother) {
      this.#focused?.field.blur();
      this.#leaveField();
      this.#showError();
      this.form.parentElement.scrollTop = 0;
    }
    this.#render();
  }

  focus() {
    const field = this.fields.find((each) => !each.hidden);
    field.focus();
    field.select();
  }

  #render() {
    const { form } = this;
    const entry = this.#entry ?? this.#focused?.entry;
    form.hidden = !entry;
    form.previousElementSibling.hidden = !form.hidden;
    if (!entry) return;
    form.querySelector("h2").textContent = isAction(entry) ? NOUNS[entry.kind] : "state";
    form.querySelector("#kept").hidden = !entry.edited;
    form.elements.subject.hidden = isAction(entry);
    form.elements.detail.hidden = entry.kind !== "clip";
    for (const field of this.fields) if (field !== this.#focused?.field) fill(field, entry);
    this.#showConflicts(entry);
  }

  #showConflicts({ kind, conflicts, extra }) {
    const keys = kind === "entry" && Object.keys(extra).join(", ");
    const items = conflicts.map((conflict) => ({ conflict }));
    renderKeyed(this.form.querySelector("#doubts"), keys ? [...items, { keys }] : items, ({ conflict, keys }) => {
      const row = fromTemplate("doubt");
      const [words, button] = row.children;
      words.textContent = conflict ?? `Keys that the format lacks: ${keys}.`;
      button.textContent = keys ? "Remove" : "Settle";
      const changes = () => (keys ? dropExtraKeys(this.#entry) : settle(this.#entry, conflict));
      button.addEventListener("click", () => this.#entry && this.onEdit(changes()));
      return row;
    });
  }

  #onFocus(field) {
    if (this.#entry) this.#focused ??= { field, entry: this.#entry };
  }

  #onInput(field) {
    this.#onFocus(field);
    this.#focused.unsaved = true;
    this.onTyping(true);
    this.#showError();
    clearTimeout(this.#timer);
    if (!isBound(field) && normalise(field.value)) this.#timer = setTimeout(() => this.#save(), SAVE_DELAY_MS);
  }

  #onKey(field, event) {
    if (event.isComposing) return;
    const step = isBound(field) && { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (step) {
      this.#save();
      const time = this.#focused.entry[field.name] + step * (event.shiftKey ? 1 : 0.1);
      this.#runAction(field, () => this.#move(Math.max(0, time)));
      fill(field, this.#focused.entry);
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

  /** The field keeps the focus, and so its text, while the window is in the background. */
  #onBlur(field) {
    if (field === document.activeElement) return this.#save();
    this.#leaveField();
    this.#render();
  }

  #leaveField() {
    this.#save();
    this.#focused = undefined;
    this.#undoRun++;
  }

  #save() {
    clearTimeout(this.#timer);
    if (!this.#focused?.unsaved) return;
    this.#focused.unsaved = false;
    const { field } = this.#focused;
    const value = normalise(field.value);
    this.#runAction(field, () => (isBound(field) ? this.#move(typedTime(value)) : this.#reword(value)));
    this.onTyping(false);
  }

  #move(time) {
    const focused = this.#focused;
    focused.entry = this.onMove(this.#base(), focused.field.name, time, this.#undoRun);
  }

  #reword(value) {
    const [focused, base, { name }] = [this.#focused, this.#base(), this.#focused.field];
    if (!value && EMPTY_MESSAGES[name]) throw new InvalidEdit(EMPTY_MESSAGES[name]);
    if (value === base[name]) return;
    const changes = reword(base, { [name]: value });
    focused.entry = changes[0].after;
    this.onEdit(changes, this.#undoRun);
  }

  /** The entry as the form shows it: up to date, except for the field that has the focus. */
  #base() {
    const { field, entry } = this.#focused;
    return this.#entry?.id === entry.id ? { ...this.#entry, [field.name]: entry[field.name] } : entry;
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

function fill(field, entry) {
  field.value = isBound(field) ? formatTime(entry[field.name], 1) : (entry[field.name] ?? "");
}

function normalise(text) {
  return text.toWellFormed().normalize().replace(/\s+/g, " ").trim();
}
