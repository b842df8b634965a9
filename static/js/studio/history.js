import { toast } from "../ui.js";

const MOST_STEPS = 200;
const MOST_REMEMBERED = 200_000; // characters, for each direction
const REMEMBER_MS = 500;

/** Makes edits that can be undone. Fires "step" with the edit that undoing or redoing has made, and "change". */
export class History extends EventTarget {
  #timer;

  constructor(sync, memory) {
    super();
    Object.assign(this, { sync, memory, past: [], future: [] }, memory.read());
    window.addEventListener("pagehide", () => this.#timer && this.#remember());
  }

  /** `says` names the edit, as in "the new span". Return whether it was made. */
  do(edit, says) {
    const made = this.#make(edit, says, this.past);
    if (made) this.future.length = 0;
    this.dispatchEvent(new Event("change"));
    return made;
  }

  undo() {
    this.#step(this.past, this.future, "Undid", "There is nothing to undo.");
    this.dispatchEvent(new Event("change"));
  }

  redo() {
    this.#step(this.future, this.past, "Redid", "There is nothing to redo.");
    this.dispatchEvent(new Event("change"));
  }

  #step(source, target, verb, otherwise) {
    const step = source.pop();
    if (!step) return toast(otherwise);
    if (!this.#applies(step)) return toast(`Passed over ${step.says}, which was changed elsewhere.`, { bad: true });
    if (!this.#make(step.edit, step.says, target)) return;
    toast(`${verb} ${step.says}.`);
    this.dispatchEvent(new CustomEvent("step", { detail: step.edit }));
  }

  #make(edit, says, steps) {
    const undo = this.sync.commit(edit, says);
    if (!undo) return false;
    steps.push({ edit: undo, says, left: edit.spans ?? [] });
    steps.splice(0, steps.length - MOST_STEPS);
    this.#timer ??= setTimeout(() => this.#remember(), REMEMBER_MS);
    return true;
  }

  /** Undoing must not overwrite what somebody has done since. */
  #applies({ edit, left }) {
    const { contents } = this.sync;
    const gist = (name, value) => JSON.stringify(name === "extent" ? [value.start, value.end] : value);
    const untouched = (change, span = contents.span(change.id)) =>
      span && Object.entries(change).every(([name, value]) => gist(name, value) === gist(name, span[name]));
    const fits = edit.corrections.length
      ? edit.corrections.every((correction) => contents.reads(correction))
      : edit.spans.every(({ extent }) => !extent || contents.holds(extent));
    return fits && left.every((change) => untouched(change));
  }

  #remember() {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.memory.write({ past: latest(this.past), future: latest(this.future) });
  }
}

function latest(steps) {
  let room = MOST_REMEMBERED;
  const overflows = (step) => {
    room -= JSON.stringify(step).length;
    return room < 0;
  };
  return steps.slice(steps.findLastIndex(overflows) + 1);
}
