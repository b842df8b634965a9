// @ts-nocheck
import { get } from "../api.js";
import { Outbox } from "../outbox.js";
import { toast } from "../ui.js";
import { merge } from "./merge.js";

const MAX_EDIT_BYTES = 1_000_000; // the server takes a little more
const POLL_MS = 1000;

/**
 * Keeps the page's contents and the server's the same. Fires "synced" when it has heard from the server,
 * "excluded" with the recording's excluded stretches, and "stretch" with the one that is assigned. Also fires
 * "suggestions" when those may have changed, and "redundant" with the id of an edit that someone else made first.
 */
export class Sync extends EventTarget {
  #version;
  #transcribedUntil;
  #layer;
  #changeCount;
  #suggestionsVersion;
  #replyCount = 0;
  #loadCount = 0;
  #stale = false;

  /** Others' changes wait while `isDragging`, so that nothing moves from under the pointer. */
  constructor(contents, { url, contentsUrl, account }, status, isDragging = () => false) {
    super();
    Object.assign(this, { contents, url, contentsUrl, isDragging });
    this.outbox = new Outbox(`${account}:${url}`, {
      status,
      onConfirmed: (entry, reply) => this.#onConfirmed(entry, reply),
      onConflict: (entry) => this.#onConflict(entry),
      onRefused: (entry) => this.#onRefused(entry),
    });
    this.outbox.followOtherTabs(() => this.dispatchEvent(new Event("synced")));
  }

  /** Whether the transcript is all there, so that it can be corrected. */
  get complete() {
    return this.#version > 0;
  }

  get layer() {
    return this.#layer;
  }

  start(stored) {
    this.#load(stored);
    this.outbox.flush();
    document.addEventListener("visibilitychange", () => document.hidden || this.refresh());
    const pollLater = () => setTimeout(() => this.#poll().finally(pollLater), POLL_MS);
    pollLater();
  }

  /**
   * Show an edit at once and send it. Return the edit that undoes it, or nothing if it is too large.
   * `undoes` is the id of the edit that this one takes back, if any.
   */
  commit(edit, { id, says, undoes }) {
    const merged = merge(this.contents, edit);
    // One that clashes is sent as it was made, so that the server refuses it and its author is asked.
    const spans = (edit.spans ?? []).map((change) => ({ ...change, version: change.seen?.version }));
    const made = merged.clashes.length ? { ...edit, spans } : merged.edit;
    const body = { layer: this.#layer, transcript_version: this.#version, ...made };
    if (new TextEncoder().encode(JSON.stringify(body)).length > MAX_EDIT_BYTES) {
      return toast("That is too much to change at once. Do it in parts.", { bad: true });
    }
    this.outbox.add({ id, url: `${this.url}/edits/${id}`, body, says, undoes });
    return this.contents.apply(merged.clashes.length ? {} : body, id);
  }

  /** Give up the edit with this id if it was refused. Return whether it was. */
  discard(id) {
    const entry = this.outbox.refused.find((each) => each.id === id);
    if (!entry) return false;
    this.outbox.dismiss(entry);
    this.#retryRefused();
    this.dispatchEvent(new Event("synced"));
    return true;
  }

  async refresh() {
    const [replyCount, loadCount] = [this.#replyCount, this.#loadCount];
    const stored = await get(this.contentsUrl).catch(() => undefined);
    // What was read may lack an edit that has left the outbox since, or be older than what was loaded since.
    this.#stale = !stored || replyCount !== this.#replyCount || loadCount !== this.#loadCount || this.isDragging();
    if (!this.#stale) this.#load(stored);
  }

  /** Show the server's contents, and carry the unsent edits over to them. Return those that do not clash. */
  #load(stored) {
    [this.#version, this.#transcribedUntil, this.#layer] = [stored.version, stored.until, stored.layer];
    this.#changeCount = stored.change_count;
    this.#loadCount++;
    this.#suggestionsVersion = stored.suggestions;
    this.#announce({ excluded: stored.excluded, stretch: stored.stretch, transcribing: stored.transcribing });
    const carried = [];
    this.contents.load(stored, () => {
      carried.push(...this.outbox.waiting.filter((entry) => this.#carryOver(entry)));
      this.#retryRefused();
    });
    for (const name of ["synced", "suggestions"]) this.dispatchEvent(new Event(name));
    return carried;
  }

  #announce(news) {
    for (const [name, detail] of Object.entries(news)) {
      if (detail !== undefined) this.dispatchEvent(new CustomEvent(name, { detail }));
    }
  }

  #carryOver(entry) {
    const { layer, spans, dismissals } = entry.body;
    if (layer !== this.#layer && (spans?.length || dismissals?.length)) return false;
    const { edit, clashes } = merge(this.contents, entry.body);
    if (clashes.length) return false;
    this.outbox.revise(entry, { body: edit });
    this.contents.apply(edit, entry.id);
    return true;
  }

  /** An edit may have been refused on another page, or only because one before it clashed. */
  #retryRefused() {
    this.#dropRedundant();
    for (const entry of this.outbox.refused) {
      if (!entry.conflict || entry.triedAt === this.#changeCount || !this.#carryOver(entry)) continue;
      this.outbox.dismiss(entry);
      this.outbox.add({ id: entry.id, url: entry.url, body: entry.body, says: entry.says });
    }
  }

  /** It needs freshly loaded contents, or a refused acceptance would be taken for a repeat of itself. */
  #dropRedundant() {
    for (const entry of this.outbox.refused) {
      if (!entry.conflict || !merge(this.contents, entry.body).clashes[0]?.redundant) continue;
      this.outbox.dismiss(entry);
      this.dispatchEvent(new CustomEvent("redundant", { detail: entry.id }));
    }
  }

  /** Return whether to send the edit again. One that is refused twice though nothing changed would never pass. */
  async #onConflict(entry) {
    const stored = await get(this.contentsUrl);
    const isFutile = entry.triedAt === stored.change_count;
    if (isFutile || !this.#load(stored).includes(entry)) return false;
    this.outbox.revise(entry, { triedAt: stored.change_count });
    return true;
  }

  /** If its author has undone it meanwhile, there is nothing to ask, and nothing to take back. */
  #onRefused(entry) {
    const undoing = this.outbox.waiting.find(({ undoes }) => undoes === entry.id);
    if (undoing) for (const each of [entry, undoing]) this.outbox.dismiss(each);
    this.#onReply(true);
  }

  #onConfirmed({ body }, { version, change_count, layer, repeated, spans }) {
    const { corrections = [], speakers = [] } = body;
    const expected = this.#version + (corrections.length || speakers.length ? 1 : 0);
    // A correction also moves the spans of other layers, and those of edits that are still waiting.
    const movedOtherSpans = corrections.length && (this.contents.annotatorSpans || this.outbox.waiting.length);
    // The server finds the words of a span that was made on an older transcript, perhaps at another place.
    const placedAgain = body.transcript_version !== this.#version && body.spans?.some(({ extent }) => extent);
    const inSync = version === expected && layer === this.#layer && !repeated && !movedOtherSpans && !placedAgain;
    if (inSync) this.#version = version;
    if (inSync && change_count === this.#changeCount + 1) this.#changeCount = change_count;
    if (inSync && corrections.length) this.contents.updateSpans(spans);
    this.#onReply(!inSync);
  }

  #onReply(stale) {
    this.#replyCount++;
    this.#stale ||= stale;
    if (this.#stale && !this.outbox.waiting.length) this.refresh();
  }

  async #poll() {
    if (document.hidden || this.outbox.waiting.length || this.isDragging()) return;
    if (!this.#stale) {
      const [replyCount, since] = [this.#replyCount, this.#changeCount];
      const changes = await get(`${this.url}/transcription?since=${since}`).catch(() => undefined);
      const isCurrent = replyCount === this.#replyCount && since === this.#changeCount && !this.outbox.waiting.length;
      if (changes && isCurrent && !this.isDragging()) this.#takeChanges(changes);
    }
    if (this.#stale && !this.outbox.waiting.length) await this.refresh();
  }

  /** `until` is how far a transcription has come. It returns to 0 once the speakers are identified. */
  #takeChanges({
    version,
    until,
    layer,
    change_count,
    edited,
    spans = [],
    span_count,
    excluded,
    stretch,
    transcribing,
    suggestions,
  }) {
    const { contents } = this;
    this.#announce({ excluded, stretch, transcribing });
    this.#stale ||= version !== this.#version || until !== this.#transcribedUntil;
    // An adjudicator sees every layer, and the changes are those of one.
    this.#stale ||= contents.annotatorSpans ? Boolean(edited) : layer !== this.#layer;
    if (this.#stale) return;
    this.#changeCount = change_count;
    if (suggestions && suggestions !== this.#suggestionsVersion) this.dispatchEvent(new Event("suggestions"));
    this.#suggestionsVersion = suggestions ?? this.#suggestionsVersion;
    if (spans.length) contents.updateSpans(spans);
    if (spans.length) this.dispatchEvent(new Event("synced"));
    this.#stale = !contents.annotatorSpans && span_count !== undefined && span_count !== contents.spanCount;
  }
}
