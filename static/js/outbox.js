// @ts-nocheck
import { obstacleTo, put } from "./api.js";

const RETRY_MS = 2000;
const REFUSAL_STATUSES = [403, 404, 409, 413, 422];
const CONFLICT = 409;
const ACCESS_STATUSES = [403, 404];
const RECORDING_PAGE = /^\/recordings\/.+(?=\/edits\/)/;

/**
 * Edits on their way to the server, in order. Each stays in the browser's storage until the server confirms
 * it or, if it is refused, until its author has seen why. The server applies an edit once, however often and
 * from however many tabs it is sent.
 */
export class Outbox {
  #sending = false;
  #lastOrder = 0;
  #storageFailed = false;
  #typing = false;

  /**
   * `name` tells this outbox from those of other pages and people. `status` is the element that says whether
   * all is saved. `onConfirmed` takes an entry and the reply; `onRefused`, an entry with its `refusal`.
   * `onConflict` may revise an entry that met someone else's change, and resolves to whether to send it again.
   */
  constructor(name, { status, onConfirmed, onRefused, onConflict }) {
    Object.assign(this, { status, onConfirmed, onRefused, onConflict, prefix: `outbox:${name}:` });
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

  revise(entry, fields) {
    this.#store(Object.assign(entry, fields));
  }

  /** The entry must be a refused one, or else not yet on its way. */
  dismiss(entry) {
    localStorage.removeItem(this.prefix + entry.id);
    this.#forget(entry);
  }

  /** Calls `listener` when another tab has dealt with a refused entry, which then no longer waits here. */
  followOtherTabs(listener) {
    window.addEventListener("storage", ({ key, newValue }) => {
      const entry = newValue === null && this.refused.find(({ id }) => key === this.prefix + id);
      if (!entry) return;
      this.#forget(entry);
      listener();
    });
  }

  #forget(entry) {
    this.waiting = this.waiting.filter((each) => each !== entry);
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

  /** Send what another page has left, trying once. Return the refused entries, or throw why one is still waiting. */
  static async sendKept(name) {
    const outbox = new Outbox(name, { onConfirmed() {}, onRefused() {} });
    while (outbox.waiting.length && !outbox.sendError) await outbox.#send(outbox.waiting[0]);
    outbox.waiting = []; // or leaving this page would be questioned
    if (outbox.sendError) throw outbox.sendError;
    return outbox.refused;
  }

  /** Set while a field holds text that is not yet an edit, so that the status does not say "Saved". */
  set typing(typing) {
    this.#typing = typing;
    this.#showStatus();
  }

  async #send(entry) {
    const { reply, error } = await put(entry.url, entry.body).then(
      (reply) => ({ reply }),
      (error) => ({ error }),
    );
    this.sendError = error && (await reasonToRetry(entry, error));
    const conflict = error?.status === CONFLICT;
    const keepError = (failure) => Object.assign(this, { sendError: failure });
    if (this.sendError || (conflict && (await this.onConflict?.(entry).catch(keepError)))) return;
    this.waiting.shift();
    if (error) {
      this.revise(entry, { refusal: error.message, conflict });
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
      const saving = waiting.length || this.#typing;
      status.textContent = saving ? "Saving…" : refused.length ? `${refused.length} not saved` : "Saved";
      return;
    }
    const where = this.#storageFailed ? "unsaved, so keep this tab open" : "kept in this browser";
    if (ACCESS_STATUSES.includes(sendError.status)) {
      status.textContent = `${waiting.length} ${where}. ${sendError.message}`;
      return;
    }
    const signIn = Object.assign(document.createElement("a"), { href: "/sign-in", target: "_blank", text: "sign in" });
    const why = { 401: signIn, 507: "the server’s disk is full" }[sendError.status] ?? "retrying";
    status.replaceChildren(`${waiting.length} ${where}; `, why);
  }
}

/** If the edit's whole page is closed to its author, the edit is not at fault, and waits until it opens again. */
async function reasonToRetry({ url }, error) {
  if (!REFUSAL_STATUSES.includes(error.status)) return error;
  const page = ACCESS_STATUSES.includes(error.status) && url.match(RECORDING_PAGE)?.[0];
  return page ? obstacleTo(page) : undefined;
}
