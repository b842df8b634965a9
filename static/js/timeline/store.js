// @ts-nocheck
import { get, newId } from "../api.js";
import { Outbox } from "../outbox.js";
import { TimelineHistory } from "./history.js";
import { changesNothing, combine, rebase } from "./merging.js";

const idsOf = (edit) => edit.body.changes.map(({ id }) => id);

/** The entries, scenes and clip states as the server last gave them, with the unconfirmed edits laid over them. */
export class TimelineStore {
  rows = [];
  findings = [];
  /** Each has an `id`, a `reason`, its `edits` and their combined `changes`. */
  refusals = [];
  /** A text that changes whenever the timeline's sources do, or what it was made from. */
  sources;
  #saved = [];
  #version;
  #latestRequest = 0;
  #decided = new Set(); // ids of waiting edits whose refusal is certain, and already answered

  constructor({ url, name }, status, onChange) {
    Object.assign(this, { url, onChange, history: new TimelineHistory(name) });
    this.outbox = new Outbox(name, {
      status,
      onConfirmed: (_, reply) => (reply.version < this.#version ? this.#update() : this.#accept(reply)),
      onRefused: (edit) => {
        if (this.#decided.delete(edit.id)) this.outbox.dismiss(edit);
        else this.history.forget(edit.body.changes);
        this.#update();
        this.load().catch(() => {}); // the refusal is shown either way
      },
    });
    this.outbox.flush();
  }

  find(id) {
    return this.rows.find((row) => row.id === id);
  }

  ofKind(kind) {
    return this.rows.filter((row) => row.kind === kind);
  }

  /** This costs little when nothing has changed. */
  async load() {
    const request = ++this.#latestRequest;
    const reply = await get(`${this.url}/entries${this.#version === undefined ? "" : `?since=${this.#version}`}`);
    if (request === this.#latestRequest && reply.entries) this.#accept(reply);
  }

  /** `keepOut` stops later drafts from filling what is deleted. For `run`, see `TimelineHistory`. */
  edit(changes, { keepOut = false, run } = {}) {
    const edit = { changes, keep_out: keepOut };
    this.history.record(edit, run);
    this.#send(edit, run);
  }

  /** Undo and redo return the changes that they made, if any. */
  undo() {
    return this.#send(this.history.undo());
  }

  redo() {
    return this.#send(this.history.redo());
  }

  /** Make the refused edits again, on top of what is there now. */
  keepMine(id) {
    const refusal = this.refusals.find((each) => each.id === id);
    const changes = this.#rebased(refusal);
    this.#dismiss(refusal);
    this.edit(changes, { keepOut: refusal.edits.some(({ body }) => body.keep_out) });
  }

  discardMine(id) {
    this.#dismiss(this.refusals.find((each) => each.id === id));
    this.#update();
  }

  #rebased({ changes }) {
    return changes.map((change) => rebase(change, this.find(change.id))).filter((change) => !changesNothing(change));
  }

  #dismiss({ edits, changes }) {
    this.history.forget(changes);
    for (const edit of edits) {
      if (edit.refusal) this.outbox.dismiss(edit);
      else this.#decided.add(edit.id);
    }
  }

  #send(body, run) {
    if (!body) return;
    const id = newId();
    this.outbox.add({ id, url: `${this.url}/edits/${id}`, body, run });
    this.#update();
    return body.changes;
  }

  #accept({ version, entries, scenes, clips, findings, sources }) {
    this.#latestRequest++; // an answer that is still on its way may be older than this one
    [this.#version, this.#saved] = [version, [...entries, ...scenes, ...clips]];
    Object.assign(this, { findings, sources });
    this.#update();
  }

  #update() {
    const waiting = this.outbox.waiting.filter(({ id }) => !this.#decided.has(id));
    const refusals = refusalsOf(this.outbox.refused, waiting);
    const held = new Set(refusals.flatMap(({ edits }) => edits));
    const byId = new Map(this.#saved.map((row) => [row.id, row]));
    for (const change of waiting.filter((edit) => !held.has(edit)).flatMap(({ body }) => body.changes)) {
      const { id, after } = rebase(change, byId.get(change.id));
      if (after) byId.set(id, { kind: "entry", ...after, id });
      else byId.delete(id);
    }
    this.rows = [...byId.values()].sort((a, b) => a.start - b.start);
    // There is nothing to ask once both authors have come to the same result.
    const isMoot = (refusal) => this.#version !== undefined && !this.#rebased(refusal).length;
    for (const refusal of refusals.filter(isMoot)) this.#dismiss(refusal);
    this.refusals = refusals.filter((refusal) => !isMoot(refusal));
    this.onChange();
  }
}

/** Refused edits of the same rows make one question, together with whatever has been typed on since. */
function refusalsOf(refused, waiting) {
  const continues = (edit) => refused.some(({ run }) => run && run === edit.run);
  const all = [...refused, ...waiting.filter(continues)];
  let groups = [];
  for (const edit of all) {
    const related = groups.filter((group) => group.flatMap(idsOf).some((id) => idsOf(edit).includes(id)));
    const members = new Set([...related.flat(), edit]);
    groups = [...groups.filter((group) => !related.includes(group)), all.filter((each) => members.has(each))];
  }
  return groups
    .filter(([first]) => first.refusal)
    .sort(([a], [b]) => a.order - b.order)
    .map((edits) => {
      const [{ id, refusal }] = edits;
      const changes = combine(edits.flatMap(({ body }) => body.changes)).filter((change) => !changesNothing(change));
      return { id, reason: refusal, edits, changes };
    });
}
