// @ts-nocheck
import { get, newId } from "../api.js";
import { Outbox } from "../outbox.js";
import { toast } from "../ui.js";

const MAX_EDIT_BYTES = 1_000_000; // the server takes a little more
const POLL_MS = 2000;

/** Keeps the page's contents and the server's the same. Fires "synced" when it has heard from the server. */
export class Sync extends EventTarget {
  #version;
  #transcribedUntil;
  #layer;
  #replyCount = 0;
  #stale = false;

  constructor(contents, { url, contentsUrl, account }, status) {
    super();
    Object.assign(this, { contents, url, contentsUrl });
    this.outbox = new Outbox(`${account}:${url}`, {
      status,
      onConfirmed: (entry, reply) => this.#onConfirmed(entry, reply),
      onRefused: () => this.#onReply(true),
    });
  }

  /** Whether the transcript is all there, so that it can be corrected. */
  get complete() {
    return this.#version > 0;
  }

  start(stored) {
    this.#load(stored);
    this.outbox.flush();
    document.addEventListener("visibilitychange", () => document.hidden || this.refresh());
    setInterval(() => this.#poll(), POLL_MS);
  }

  /** Show an edit at once and send it. Return the edit that undoes it, or nothing if it is too large. */
  commit(edit, description) {
    const id = newId();
    const withVersion = (change) => ({ ...change, version: this.contents.span(change.id)?.version ?? null });
    const spans = (edit.spans ?? []).map(withVersion);
    const body = { ...edit, spans, layer: this.#layer, transcript_version: this.#version };
    if (new TextEncoder().encode(JSON.stringify(body)).length > MAX_EDIT_BYTES) {
      return toast("That is too much to change at once. Do it in parts.", { bad: true });
    }
    this.outbox.add({ id, url: `${this.url}/edits/${id}`, body, says: description });
    return this.contents.apply(body, id);
  }

  async refresh() {
    const replyCount = this.#replyCount;
    const stored = await get(this.contentsUrl).catch(() => undefined);
    // What was read may lack an edit that has left the outbox since.
    this.#stale = !stored || replyCount !== this.#replyCount;
    if (!this.#stale) this.#load(stored);
  }

  #load(stored) {
    [this.#version, this.#transcribedUntil, this.#layer] = [stored.version, stored.until, stored.layer];
    this.contents.load(stored);
    for (const { id, body } of this.outbox.waiting) if (body.layer === stored.layer) this.contents.apply(body, id);
    this.dispatchEvent(new Event("synced"));
  }

  #onConfirmed({ body: { corrections = [], speakers = [] } }, { version, layer, repeated, spans }) {
    const expected = this.#version + (corrections.length || speakers.length ? 1 : 0);
    // A correction also moves the spans of other layers, and those of edits that are still waiting.
    const movedOtherSpans = corrections.length && (this.contents.annotatorSpans || this.outbox.waiting.length);
    const inSync = version === expected && layer === this.#layer && !repeated && !movedOtherSpans;
    if (inSync) this.#version = version;
    if (inSync && corrections.length) this.contents.updateSpans(spans);
    this.#onReply(!inSync);
  }

  #onReply(stale) {
    this.#replyCount++;
    this.#stale ||= stale;
    if (this.#stale && !this.outbox.waiting.length) this.refresh();
  }

  /** `until` is how far a transcription has come. It returns to 0 once the speakers are identified. */
  async #poll() {
    if (!this.#stale && !document.hidden && !this.outbox.waiting.length) {
      const replyCount = this.#replyCount;
      const now = await get(`${this.url}/transcription`).catch(() => undefined);
      const comparable = now && replyCount === this.#replyCount && !this.outbox.waiting.length;
      if (comparable) this.#stale ||= now.version !== this.#version || now.until !== this.#transcribedUntil;
      if (comparable && !this.contents.annotatorSpans) this.#stale ||= now.layer !== this.#layer;
    }
    if (this.#stale && !this.outbox.waiting.length) this.refresh();
  }
}
