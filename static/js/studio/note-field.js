// The chosen span's note. It is sent after a pause in the typing, and nothing that arrives meanwhile disturbs it.

const PAUSE_MS = 1500;

/** @typedef {{ id: string, note: string, deleted: boolean }} NotedSpan */

export class NoteField {
  /**
   * The span as it was when the field last agreed with it.
   * @type {NotedSpan | undefined}
   */
  #span;
  #timer = 0;

  /**
   * @param {HTMLInputElement} input
   * @param {any} labelling
   */
  constructor(input, labelling) {
    this.input = input;
    this.labelling = labelling;
    input.addEventListener("input", () => this.#onInput());
    input.addEventListener("blur", () => this.#save());
    window.addEventListener("pagehide", () => this.#save());
  }

  /** The span that is being written on, as it is now. It may have been deleted, or no longer be the chosen one. */
  get openSpan() {
    return document.activeElement === this.input ? this.#stored : undefined;
  }

  /** @param {NotedSpan | undefined} span */
  show(span) {
    if (span?.id !== this.#span?.id) this.#save();
    if (this.#isUnsent || span?.deleted) return;
    this.#span = span;
    if (this.input.value.trim() !== (span?.note ?? "")) this.input.value = span?.note ?? "";
  }

  /** @returns {NotedSpan | undefined} */
  get #stored() {
    return this.labelling.contents.span(this.#span?.id);
  }

  get #isUnsent() {
    return this.#span !== undefined && this.input.value.trim() !== this.#span.note;
  }

  get #clashes() {
    return this.#stored?.deleted || this.#stored?.note !== this.#span?.note;
  }

  #onInput() {
    this.labelling.history.sync.outbox.typing = this.#isUnsent;
    clearTimeout(this.#timer);
    // A clash waits for the whole note, so that it is asked about once.
    this.#timer = window.setTimeout(() => this.#clashes || this.#save(), PAUSE_MS);
  }

  #save() {
    const { history } = this.labelling;
    const [seen, note] = [this.#span, this.input.value.trim()];
    if (!seen || !this.#isUnsent) return;
    // Based on the span as the writer saw it, the note cannot replace a colleague's change unasked.
    const change = { id: seen.id, note, ...(this.#clashes && { seen }) };
    this.#span = { ...seen, note };
    history.do({ spans: [change] }, "the note");
    history.sync.outbox.typing = false;
  }
}
