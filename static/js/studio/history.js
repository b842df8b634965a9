// @ts-nocheck
import { newId } from "../api.js";
import { toast } from "../ui.js";
import { merge } from "./merge.js";

const MAX_STEPS = 200;
const MAX_SAVED_LENGTH = 200_000; // characters, for each of undo and redo
const SAVE_MS = 500;

/** Makes edits that can be undone. Fires "step" with the edit that undoing or redoing has made, and "change". */
export class EditHistory extends EventTarget {
  #timer;
  /** By kind, what takes back a change that is no edit. It resolves to what would take that back in turn. */
  reversers = {};
  /** Whether a new edit may be made. It tells the person why if not. */
  allows = (_edit) => true;

  constructor(sync, cache) {
    super();
    Object.assign(this, { sync, cache, past: [], future: [] }, cache.read());
    window.addEventListener("pagehide", () => this.#timer && this.#save());
    sync.addEventListener("redundant", ({ detail: id }) => this.forget(id));
  }

  /** `description` names the edit, as in "the new span". Returns whether the edit was made. */
  do(edit, description) {
    const committed = this.allows(edit) && this.#commit({ edit, says: description }, this.past);
    if (committed) this.future.length = 0;
    this.dispatchEvent(new Event("change"));
    return committed;
  }

  /** Note a change that a request of its own has saved. Undoing it hands `reversal` to its kind's reverser. */
  remember(kind, reversal, description) {
    this.past.push({ kind, reversal, says: description });
    this.future.length = 0;
    this.#saveLater();
    this.dispatchEvent(new Event("change"));
  }

  undo() {
    this.#step(this.past, this.future, "Undid", "There is nothing to undo.");
    this.dispatchEvent(new Event("change"));
  }

  redo() {
    this.#step(this.future, this.past, "Redid", "There is nothing to redo.");
    this.dispatchEvent(new Event("change"));
  }

  /** A refused edit was never made, so there is nothing of it to undo. */
  forget(id) {
    [this.past, this.future] = [this.past, this.future].map((steps) => steps.filter((step) => step.undoes !== id));
    this.#saveLater();
    this.dispatchEvent(new Event("change"));
  }

  #step(source, target, verb, emptyMessage) {
    const step = source.pop();
    if (!step) return toast(emptyMessage);
    this.#saveLater();
    if (step.kind) return this.#reverse(step, source, target, verb);
    if (this.sync.discard(step.undoes)) return toast(`${verb} ${step.says}, which had not been saved.`);
    if (!step.edit.spans.every(({ id }) => this.sync.contents.span(id)))
      return toast(`Passed over ${step.says}, which was made before your layer changed.`, { bad: true });
    if (!this.#canApply(step.edit))
      return toast(`Passed over ${step.says}, which was changed elsewhere.`, { bad: true });
    if (!this.#commit(step, target)) return source.push(step);
    toast(`${verb} ${step.says}.`);
    this.dispatchEvent(new CustomEvent("step", { detail: step.edit }));
  }

  /** A step that the server refuses is passed over. One that did not reach it can be tried again. */
  async #reverse(step, source, target, verb) {
    try {
      target.push({ ...step, reversal: await this.reversers[step.kind](step.reversal) });
      toast(`${verb} ${step.says}.`);
    } catch (error) {
      if (!error.status) source.push(step);
      toast(error.message, { bad: true });
    }
    this.#saveLater();
    this.dispatchEvent(new Event("change"));
  }

  #commit({ edit, says, undoes }, steps) {
    const id = newId();
    const undo = this.sync.commit(edit, { id, says, undoes });
    if (!undo) return false;
    steps.push({ edit: undo, says, undoes: id });
    steps.splice(0, steps.length - MAX_STEPS);
    this.#saveLater();
    return true;
  }

  /** Undoing must not overwrite a later change by someone else. */
  #canApply(edit) {
    const { contents } = this.sync;
    const fits = edit.corrections.length || edit.spans.every(({ extent }) => !extent || contents.matchesQuote(extent));
    return fits && !merge(contents, edit).clashes.length;
  }

  #saveLater() {
    this.#timer ??= setTimeout(() => this.#save(), SAVE_MS);
  }

  #save() {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.cache.write({ past: newestThatFit(this.past), future: newestThatFit(this.future) });
  }
}

function newestThatFit(steps) {
  let budget = MAX_SAVED_LENGTH;
  const overflows = (step) => {
    budget -= JSON.stringify(step).length;
    return budget < 0;
  };
  return steps.slice(steps.findLastIndex(overflows) + 1);
}
