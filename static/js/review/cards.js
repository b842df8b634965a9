import { get, newId, put } from "../api.js";
import { Outbox } from "../outbox.js";

const KEPT = 50;
const PATIENCE_MS = 3000;

/**
 * Items as the server last gave them, with the reviewer's unconfirmed changes on top. Each change in the outbox
 * has its `item`, and what it `shows` until it is confirmed.
 */
export class Cards {
  #known = new Map();
  #turns = new Map(); // so that a slow reply cannot replace a newer one
  #revealed = new Set();
  #answerFirst = false;
  #onSettled;

  constructor(name, { status, onChange, onRefused }) {
    this.onChange = onChange;
    this.outbox = new Outbox(name, {
      status,
      onConfirmed: (entry, card) => {
        this.#store(card);
        this.#onSettled?.(entry.item);
      },
      onRefused: (entry) => {
        this.#onSettled?.(entry.item);
        onRefused(entry);
      },
    });
  }

  set answerFirst(wanted) {
    this.#answerFirst = wanted;
    this.#revealed.clear();
    this.forget();
  }

  forget() {
    this.#known.clear();
    this.#turns.clear();
  }

  get(id) {
    const card = this.#known.get(id);
    return card && Object.assign({}, card, ...this.#waiting(id).map((entry) => entry.shows));
  }

  /** What the outbox says of an item whose card may not be here. */
  shown(id) {
    return this.#waiting(id).at(-1)?.shows;
  }

  async fetch(id, { ahead = false } = {}) {
    const touched = [...this.outbox.waiting, ...this.outbox.refused].some((entry) => entry.item === id);
    const hide = this.#answerFirst && !touched && !this.#revealed.has(id);
    const turn = {};
    this.#turns.set(id, turn);
    const card = await get(`/items/${id}/card?answer_first=${hide}&ahead=${ahead}`);
    if (this.#turns.get(id) === turn) this.#store(card);
  }

  fetchAhead(id) {
    if (this.#turns.has(id)) return;
    this.fetch(id, { ahead: true }).catch(() => this.#turns.delete(id));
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

  /** Waits a little for the item's changes to be confirmed, and says whether they were. */
  async settled(id) {
    if (this.#waiting(id).length && !this.outbox.obstacle) {
      await new Promise((resolve) => {
        this.#onSettled = () => this.#waiting(id).length || resolve();
        setTimeout(resolve, PATIENCE_MS);
      });
    }
    return !this.#waiting(id).length;
  }

  #waiting(id) {
    return this.outbox.waiting.filter((entry) => entry.item === id);
  }

  #store(card) {
    if (this.#answerFirst && !card.hidden) this.#revealed.add(card.id);
    this.#turns.set(card.id, {});
    this.#known.delete(card.id);
    this.#known.set(card.id, card);
    if (this.#known.size > KEPT) {
      const [oldest] = this.#known.keys();
      this.#known.delete(oldest);
      this.#turns.delete(oldest);
    }
    this.onChange(card.id);
  }
}
