// @ts-nocheck
import { get, newId, put } from "../api.js";
import { Outbox } from "../outbox.js";

const CACHE_SIZE = 50;
const TIMEOUT_MS = 3000;

/**
 * Items as the server last gave them, with the reviewer's unconfirmed changes on top. Each change in the outbox
 * has its `item`, and what it `shows` until it is confirmed.
 */
export class CardStore {
  #cache = new Map();
  #requested = new Set();
  // Requests are numbered, so that a slow reply cannot replace a newer one.
  #lastNumber = 0;
  #clearedAt = 0;
  #storedAt = new Map();
  #revealed = new Set();
  #answerFirst = false;
  #onReply;

  constructor(name, { status, onChange, onRefused }) {
    this.onChange = onChange;
    this.outbox = new Outbox(name, {
      status,
      onConfirmed: (entry, card) => {
        this.#store(card);
        this.#onReply?.(entry.item);
      },
      onRefused: (entry) => {
        this.#onReply?.(entry.item);
        onRefused(entry);
      },
    });
  }

  set answerFirst(wanted) {
    this.#answerFirst = wanted;
    this.#revealed.clear();
    this.clearCache();
  }

  clearCache() {
    this.#cache.clear();
    this.#requested.clear();
    this.#clearedAt = this.#lastNumber;
  }

  get(id) {
    const card = this.#cache.get(id);
    return card && Object.assign({}, card, ...this.#waiting(id).map((entry) => entry.shows));
  }

  /** The fields that an unconfirmed change gives an item, even if its card is not cached. */
  pendingFields(id) {
    return this.#waiting(id).at(-1)?.shows;
  }

  async fetch(id, { ahead = false } = {}) {
    const touched = [...this.outbox.waiting, ...this.outbox.refused].some((entry) => entry.item === id);
    const hide = this.#answerFirst && !touched && !this.#revealed.has(id);
    const number = ++this.#lastNumber;
    this.#requested.add(id);
    const card = await get(`/items/${id}/card?answer_first=${hide}&ahead=${ahead}`);
    if (number > Math.max(this.#clearedAt, this.#storedAt.get(id) ?? 0)) this.#store(card, number);
  }

  prefetch(id) {
    if (this.#requested.has(id)) return;
    this.fetch(id, { ahead: true }).catch(() => this.#requested.delete(id));
  }

  /** `card` is the item as the reviewer saw it. Returns the change's id. */
  change(card, body, shows) {
    const [id, { question, options }] = [newId(), card];
    const url = `/items/${card.id}/edits/${id}`;
    const entry = { id, url, item: card.id, body: { ...body, stamp: card.stamp }, before: { question, options } };
    this.outbox.add({ ...entry, shows: shows && { question, options, ...shows, stamp: id } });
    this.onChange(card.id);
    return id;
  }

  async answer({ id, version }, option) {
    this.#store(await put(`/items/${id}/attempt`, { version, option }));
  }

  async waitUntilSaved(id) {
    if (this.#waiting(id).length && !this.outbox.sendError) {
      await new Promise((resolve) => {
        this.#onReply = () => this.#waiting(id).length || resolve();
        setTimeout(resolve, TIMEOUT_MS);
      });
    }
    return !this.#waiting(id).length;
  }

  #waiting(id) {
    return this.outbox.waiting.filter((entry) => entry.item === id);
  }

  #store(card, number = ++this.#lastNumber) {
    if (this.#answerFirst && !card.hidden) this.#revealed.add(card.id);
    this.#requested.add(card.id);
    this.#storedAt.set(card.id, number);
    this.#cache.delete(card.id);
    this.#cache.set(card.id, card);
    if (this.#cache.size > CACHE_SIZE) {
      const [oldest] = this.#cache.keys();
      this.#cache.delete(oldest);
      this.#requested.delete(oldest);
    }
    this.onChange(card.id);
  }
}
