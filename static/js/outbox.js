// @ts-nocheck
import { put } from "./api.js";

const RETRY_MS = 2000;
const REFUSAL_STATUSES = [403, 404, 409, 413, 422];

/**
 * Edits on their way to the server, in order. Each stays in the browser's storage until the server confirms
 * it or, if it is refused, until its author has seen why. The server applies an edit once, however often and
 * from however many tabs it is sent.
 */
export class Outbox {
  #sending = false;
  #lastOrder = 0;
  #storageFailed = false;

  /**
   * `name` tells this outbox from those of other pages and people. `status` is the element that says whether
   * all is saved. `onConfirmed` takes an entry and the reply; `onRefused`, an entry with its `refusal`, and
   * with `details` if the refusal was a JSON object.
   */
  constructor(name, { status, onConfirmed, onRefused }) {
    Object.assign(this, { status, onConfirmed, onRefused, prefix: `outbox:${name}:` });
    const entries = Object.keys(localStorage)
      .filter((key) => key.startsWith(this.prefix))
      .map((key) => JSON.parse(localStorage.getItem(key)))
      .sort((a, b) => a.order - b.order);
    this.waiting = entries.filter((entry) => !entry.refusal);
    this.refused = entries.filter((entry) => entry.refusal);
    this.#lastOrder = entries.at(-1)?.order ?? 0;
    window.addEventListener("beforeunload", (event) => this.waiting.length && event.preventDefault());
  }

  /** `entry` has an `id`, and the `url` to put its `body` to. Anything else in it is kept for the page. */
  add(entry) {
    this.#lastOrder = Math.max(Date.now(), this.#lastOrder + 1);
    entry.order = this.#lastOrder;
    this.#store(entry);
    this.waiting.push(entry);
    this.#showStatus();
    this.flush();
  }

  dismiss(entry) {
    localStorage.removeItem(this.prefix + entry.id);
    this.refused = this.refused.filter((each) => each !== entry);
    this.#showStatus();
  }

  async flush() {
    if (this.#sending) return;
    this.#sending = true;
    while (this.waiting.length) {
      await this.#send(this.waiting[0]);
      this.#showStatus();
      if (this.sendError) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    this.#sending = this.#storageFailed = false;
  }

  async #send(entry) {
    const { reply, error } = await put(entry.url, entry.body).then(
      (reply) => ({ reply }),
      (error) => ({ error }),
    );
    this.sendError = error && !REFUSAL_STATUSES.includes(error.status) ? error : undefined;
    if (this.sendError) return;
    this.waiting.shift();
    if (error) {
      this.#store(Object.assign(entry, { refusal: error.message, details: error.details }));
      this.refused.push(entry);
    } else {
      localStorage.removeItem(this.prefix + entry.id);
    }
    // Callbacks run outside the sending loop, so that an error in one cannot hold up later edits.
    queueMicrotask(() => (error ? this.onRefused(entry) : this.onConfirmed(entry, reply)));
  }

  #store(entry) {
    try {
      localStorage.setItem(this.prefix + entry.id, JSON.stringify(entry));
    } catch {
      this.#storageFailed = true;
    }
  }

  #showStatus() {
    const { status, sendError, waiting, refused } = this;
    status.classList.toggle("held", Boolean(sendError || refused.length));
    if (!sendError) {
      status.textContent = waiting.length ? "Saving…" : refused.length ? `${refused.length} not saved` : "Saved";
      return;
    }
    const where = this.#storageFailed ? "unsaved, so keep this tab open" : "kept in this browser";
    const signIn = Object.assign(document.createElement("a"), { href: "/sign-in", target: "_blank", text: "sign in" });
    const why = { 401: signIn, 507: "the server’s disk is full" }[sendError.status] ?? "retrying";
    status.replaceChildren(`${waiting.length} ${where}; `, why);
  }
}
