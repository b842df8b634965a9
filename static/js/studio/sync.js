import { get, newId } from "../api.js";
import { Outbox } from "../outbox.js";
import { toast } from "../ui.js";

const LARGEST_EDIT = 1_000_000; // bytes; the server takes a little more
const POLL_MS = 2000;

/** Keeps the page's contents and the server's the same. Fires "synced" when it has heard from the server. */
export class Sync extends EventTarget {
  #version;
  #until;
  #layer;
  #replies = 0;
  #behind = false;

  constructor(contents, { url, contentsUrl, account }, status) {
    super();
    Object.assign(this, { contents, url, contentsUrl });
    this.outbox = new Outbox(`${account}:${url}`, {
      status,
      onConfirmed: (entry, reply) => this.#confirmed(entry, reply),
      onRefused: () => this.#heard(true),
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
  commit(edit, says) {
    const id = newId();
    const spans = (edit.spans ?? []).map((each) => ({
      ...each,
      version: this.contents.span(each.id)?.version ?? null,
    }));
    const body = { ...edit, spans, layer: this.#layer, transcript_version: this.#version };
    if (new TextEncoder().encode(JSON.stringify(body)).length > LARGEST_EDIT) {
      toast("That is too much to change at once. Do it in parts.", { bad: true });
      return undefined;
    }
    this.outbox.add({ id, url: `${this.url}/edits/${id}`, body, says });
    return this.contents.apply(body, id);
  }

  async refresh() {
    const replies = this.#replies;
    const stored = await get(this.contentsUrl).catch(() => undefined);
    // What was read may lack an edit that has left the outbox since.
    this.#behind = !stored || replies !== this.#replies;
    if (!this.#behind) this.#load(stored);
  }

  #load(stored) {
    [this.#version, this.#until, this.#layer] = [stored.version, stored.until, stored.layer];
    this.contents.load(stored);
    for (const { id, body } of this.outbox.waiting) if (body.layer === stored.layer) this.contents.apply(body, id);
    this.dispatchEvent(new Event("synced"));
  }

  #confirmed({ body: { corrections = [], speakers = [] } }, { version, layer, repeated, spans }) {
    const expected = this.#version + (corrections.length || speakers.length ? 1 : 0);
    // A correction also moves the spans of other layers, and those of edits that are still waiting.
    const movedUnseen = corrections.length && (this.contents.layered || this.outbox.waiting.length);
    const inStep = version === expected && layer === this.#layer && !repeated && !movedUnseen;
    if (inStep) this.#version = version;
    if (inStep && corrections.length) this.contents.adopt(spans);
    this.#heard(!inStep);
  }

  #heard(behind) {
    this.#replies++;
    this.#behind ||= behind;
    if (this.#behind && !this.outbox.waiting.length) this.refresh();
  }

  /** `until` is how far a transcription has come. It falls back to 0 once the speakers are in. */
  async #poll() {
    if (!this.#behind && !document.hidden && !this.outbox.waiting.length) {
      const replies = this.#replies;
      const now = await get(`${this.url}/transcription`).catch(() => undefined);
      const comparable = now && replies === this.#replies && !this.outbox.waiting.length;
      if (comparable) this.#behind ||= now.version !== this.#version || now.until !== this.#until;
      if (comparable && !this.contents.layered) this.#behind ||= now.layer !== this.#layer;
    }
    if (this.#behind && !this.outbox.waiting.length) this.refresh();
  }
}
