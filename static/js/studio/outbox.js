import { put } from "../api.js";

const RETRY_MS = 2000;
const REFUSALS = [404, 409, 413, 422];

/**
 * Edits on their way to the server, in order. Each stays in the browser's storage until it is confirmed,
 * so that closing the tab or losing the network loses nothing.
 */
export class Outbox {
  #sending = false;
  #lastOrder = 0;

  /** `onStatus` takes the number of waiting edits and the error that holds them up; `onRefused`, an error. */
  constructor(url, { onStatus, onRefused }) {
    Object.assign(this, { url, onStatus, onRefused, prefix: `outbox:${url}:` });
    this.waiting = Object.keys(localStorage)
      .filter((key) => key.startsWith(this.prefix))
      .map((key) => JSON.parse(localStorage.getItem(key)))
      .sort((a, b) => a.order - b.order);
  }

  add(span, edit) {
    this.#lastOrder = Math.max(Date.now(), this.#lastOrder + 1);
    const entry = { span, edit, order: this.#lastOrder };
    localStorage.setItem(this.#key(entry), JSON.stringify(entry));
    this.waiting.push(entry);
    this.onStatus(this.waiting.length);
    this.flush();
  }

  async flush() {
    if (this.#sending) return;
    this.#sending = true;
    while (this.waiting.length) {
      const obstacle = await this.#sendFirst();
      this.onStatus(this.waiting.length, obstacle);
      if (obstacle) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    this.#sending = false;
  }

  async #sendFirst() {
    const [entry] = this.waiting;
    let refusal;
    try {
      // Another tab may have sent it already.
      if (localStorage.getItem(this.#key(entry))) await put(`${this.url}/${entry.span.id}`, entry.edit);
    } catch (error) {
      if (!REFUSALS.includes(error.status)) return error;
      refusal = error;
    }
    localStorage.removeItem(this.#key(entry));
    this.waiting.shift();
    if (refusal) this.onRefused(refusal);
    return undefined;
  }

  #key({ edit }) {
    return this.prefix + edit.edit_id;
  }
}
