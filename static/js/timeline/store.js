// @ts-nocheck
import { get, newId } from "../api.js";
import { Outbox } from "../outbox.js";
import { rebase } from "./changes.js";
import { TimelineHistory } from "./history.js";

/** The timeline as the server last gave it, with the edits that it has yet to confirm laid over it. */
export class TimelineStore {
  entries = [];
  findings = [];
  #saved = [];
  #latestRequest = 0;

  constructor({ url, name }, status, onChange) {
    Object.assign(this, { url, onChange, history: new TimelineHistory(name) });
    this.outbox = new Outbox(name, {
      status,
      onConfirmed: (_, reply) => this.#accept(reply),
      onRefused: ({ body }) => {
        this.history.forget(body.changes);
        this.#update();
        this.load().catch(() => {}); // the refusal is shown either way
      },
    });
    this.outbox.flush();
  }

  find(id) {
    return this.entries.find((entry) => entry.id === id);
  }

  async load() {
    const request = ++this.#latestRequest;
    const reply = await get(`${this.url}/entries`);
    if (request === this.#latestRequest) this.#accept(reply);
  }

  /** `keepOut` stops later drafts from filling what is deleted. For `run`, see `TimelineHistory`. */
  edit(changes, { keepOut = false, run } = {}) {
    const edit = { changes, keep_out: keepOut };
    this.history.record(edit, run);
    this.#send(edit);
  }

  /** Undo and redo return the changes that they made, if any. */
  undo() {
    return this.#send(this.history.undo());
  }

  redo() {
    return this.#send(this.history.redo());
  }

  /** Make a refused edit again, on top of what is there now. */
  keepMine(refused) {
    const { changes, keep_out: keepOut } = refused.body;
    const rebased = changes.map((change) => rebase(change, this.find(change.id)));
    this.edit(rebased, { keepOut });
    this.discardMine(refused);
  }

  discardMine(refused) {
    this.outbox.dismiss(refused);
    this.onChange();
  }

  #send(body) {
    if (!body) return;
    const id = newId();
    this.outbox.add({ id, url: `${this.url}/edits/${id}`, body });
    this.#update();
    return body.changes;
  }

  #accept({ entries, findings }) {
    this.#latestRequest++; // an answer that is still on its way may be older than this one
    [this.#saved, this.findings] = [entries, findings];
    this.#update();
  }

  #update() {
    const byId = new Map(this.#saved.map((entry) => [entry.id, entry]));
    for (const { id, after } of this.outbox.waiting.flatMap(({ body }) => body.changes)) {
      if (after) byId.set(id, { ...after, id });
      else byId.delete(id);
    }
    this.entries = [...byId.values()].sort((a, b) => a.start - b.start);
    this.onChange();
  }
}
