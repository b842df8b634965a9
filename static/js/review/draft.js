// @ts-nocheck
import { byId, toast } from "../ui.js";
import { StoredValue } from "./stored-value.js";

const normalise = (text) => text.normalize().trim().replace(/\s+/g, " ");

/**
 * What is being typed or dragged. It becomes one revision when the reviewer is done with it. Until then it is kept
 * in the browser with the item as it was, so that neither a crash nor another reviewer's change can lose it.
 */
export class Draft {
  #edit;
  #unsent;
  #timer;

  constructor(page, name) {
    this.page = page;
    this.#edit = new StoredValue(localStorage, `draft:${name}`);
    this.#unsent = {
      comment: new StoredValue(localStorage, `comments:${name}`, {}),
      write: new StoredValue(localStorage, `distractors:${name}`, {}),
    };
  }

  get wording() {
    return this.#edit.value?.wording;
  }

  /** `wording` has a `question`, or `options`. With a `delayMs`, it is committed after that long. */
  set(wording, delayMs) {
    const { id, stamp, state, question, options } = this.page.card;
    const base = this.#edit.value?.base ?? { id, stamp, state, question, options };
    this.#edit.value = { base, wording: { question, options, ...wording } };
    clearTimeout(this.#timer);
    if (delayMs) this.#timer = setTimeout(() => this.commit(), delayMs);
    this.page.draw();
  }

  setOption(index, text, delayMs) {
    this.set({ options: this.page.card.options.with(index, text) }, delayMs);
  }

  commit(extra = {}) {
    clearTimeout(this.#timer);
    if (!this.#edit.value) return;
    const { base, wording } = this.#edit.value;
    const before = [base.question, ...base.options];
    const typed = [wording.question, ...wording.options];
    const isChanged = (text, index) => normalise(text) && normalise(text) !== normalise(before[index]);
    const after = typed.map((text, index) => (isChanged(text, index) ? text : before[index]));
    if (!typed.every(normalise)) toast("A field cannot be empty, so it has its text back.", { bad: true });
    const [question, ...options] = after;
    if (after.some((text, index) => text !== before[index])) {
      this.page.change(base, { kind: "edit", question, options, ...extra }, { question, options, state: "draft" });
    }
    this.#edit.value = undefined;
    if (this.page.id) this.page.draw();
  }

  discard() {
    clearTimeout(this.#timer);
    this.#edit.value = undefined;
    this.page.draw();
  }

  /** Send the draft that was left when the page last closed. */
  recover() {
    if (this.#edit.value) toast("An edit that you had not finished has been sent.");
    this.commit();
  }

  /** Keep what is typed in the form with this id until it is sent. Each item has its own. */
  keepUnsent(formId, text) {
    const texts = this.#unsent[formId];
    texts.value = { ...texts.value, [this.page.id]: text || undefined };
  }

  showUnsent() {
    for (const [formId, texts] of Object.entries(this.#unsent)) {
      byId(formId).elements.text.value = texts.value[this.page.id] ?? "";
    }
  }
}
