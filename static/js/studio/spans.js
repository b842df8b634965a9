import { newId } from "../api.js";

/** The recording's spans. An edit shows at once, and reaches the server through the outbox. */
export class Spans {
  #byId = new Map();
  #deleted = [];

  /** `onChange` takes a span's id and the span, or nothing once it has gone. */
  constructor(outbox, onChange) {
    Object.assign(this, { outbox, onChange });
  }

  /** Show what the server has, with the edits that it has not confirmed on top. */
  load(stored) {
    for (const id of this.#byId.keys()) this.#set({ id, deleted: true });
    for (const span of [...stored, ...this.outbox.waiting.map((entry) => entry.span)]) this.#set(span);
  }

  /** Show every span afresh, as the server has it unless it has been edited here since. */
  refresh(stored) {
    const latest = new Map(stored.map((span) => [span.id, span]));
    for (const span of [...this.#byId.values()]) {
      const twin = latest.get(span.id);
      this.#set(twin?.version === span.version ? twin : span);
    }
  }

  get(id) {
    return this.#byId.get(id);
  }

  /** Label some words, and return their span. Words that are a span already gain the label. */
  label(words, label) {
    const isTwin = ({ range }) => range && Object.keys(range).every((key) => range[key] === words.range[key]);
    const twin = [...this.#byId.values()].find(isTwin);
    if (!twin) return this.#edit({ id: newId(), version: 0, ...words }, { labels: [label], range: words.range });
    return twin.labels.includes(label) ? twin : this.toggle(twin, label);
  }

  /** Switch a label on or off. A span keeps its last one. */
  toggle(span, label) {
    const others = span.labels.filter((each) => each !== label);
    const labels = others.length < span.labels.length ? others : [...others, label];
    return labels.length ? this.#edit(span, { labels }) : span;
  }

  delete(span) {
    this.#deleted.push(this.#edit(span, { deleted: true }));
  }

  restore() {
    const span = this.#deleted.pop();
    return span && this.#edit(span, { deleted: false });
  }

  #edit(before, change) {
    const span = { ...before, ...change, version: before.version + 1 };
    this.outbox.add(span, { edit_id: newId(), version: before.version, labels: span.labels, ...change });
    this.#set(span);
    return span;
  }

  #set(span) {
    if (span.deleted) this.#byId.delete(span.id);
    else this.#byId.set(span.id, span);
    this.onChange(span.id, this.get(span.id));
  }
}
