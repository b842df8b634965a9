import { byId, toast } from "../ui.js";
import { Memory } from "./memory.js";

const tidy = (text) => text.normalize().trim().replace(/\s+/g, " ");

/**
 * What is being typed or dragged. It becomes one revision when the reviewer is done with it. Until then it is kept
 * in the browser with the item as it was, so that neither a crash nor another reviewer's change can lose it.
 */
export class Draft {
  #edit;
  #comments;
  #timer;

  constructor(desk, name) {
    this.desk = desk;
    this.#edit = new Memory(localStorage, `draft:${name}`);
    this.#comments = new Memory(localStorage, `comments:${name}`, {});
  }

  get wording() {
    return this.#edit.value?.wording;
  }

  /** `wording` has a `question`, or `options`. With a `pause`, it is committed after that many milliseconds. */
  set(wording, pause) {
    const { id, stamp, state, question, options } = this.desk.card;
    const base = this.#edit.value?.base ?? { id, stamp, state, question, options };
    this.#edit.value = { base, wording: { question, options, ...wording } };
    clearTimeout(this.#timer);
    if (pause) this.#timer = setTimeout(() => this.commit(), pause);
    this.desk.draw();
  }

  setOption(index, text, pause) {
    this.set({ options: this.desk.card.options.with(index, text) }, pause);
  }

  commit(extra = {}) {
    clearTimeout(this.#timer);
    if (!this.#edit.value) return;
    const { base, wording } = this.#edit.value;
    const before = [base.question, ...base.options];
    const typed = [wording.question, ...wording.options];
    const after = typed.map((text, index) => (tidy(text) && tidy(text) !== tidy(before[index]) ? text : before[index]));
    if (typed.some((text) => !tidy(text))) toast("A field cannot be empty, so it has its text back.", { bad: true });
    const [question, ...options] = after;
    if (after.some((text, index) => text !== before[index])) {
      this.desk.change(base, { kind: "edit", question, options, ...extra }, { question, options, state: "draft" });
    }
    this.#edit.value = undefined;
    if (this.desk.id) this.desk.draw();
  }

  /** What an earlier page left behind. */
  recover() {
    if (this.#edit.value) toast("An edit that you had not finished has been sent.");
    this.commit();
  }

  keepComment(text) {
    this.#comments.value = { ...this.#comments.value, [this.desk.id]: text || undefined };
  }

  showComment() {
    byId("comment").elements.text.value = this.#comments.value[this.desk.id] ?? "";
    byId("write").reset();
  }
}
