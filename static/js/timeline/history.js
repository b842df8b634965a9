// @ts-nocheck
import { combine } from "./merging.js";

const MAX_STEPS = 200;

/** This tab's edits, for undoing. It outlasts a reload. */
export class TimelineHistory {
  constructor(name) {
    this.name = name;
    Object.assign(this, JSON.parse(sessionStorage.getItem(name)) ?? { done: [], undone: [] });
  }

  /** Edits in a row with the same `run`, such as pauses in typing, are undone as one. */
  record(edit, run) {
    const last = this.done.at(-1);
    const ids = ({ changes }) => changes.map(({ id }) => id).join();
    if (run && last?.run === run && ids(last) === ids(edit)) {
      last.changes = combine([...last.changes, ...edit.changes]);
    } else {
      this.done = [...this.done.slice(1 - MAX_STEPS), { ...edit, run }];
    }
    this.undone = [];
    this.#save();
  }

  undo() {
    const last = this.#moveStep(this.done, this.undone);
    return last && { changes: last.changes.map(({ id, before, after }) => ({ id, before: after, after: before })) };
  }

  redo() {
    const last = this.#moveStep(this.undone, this.done);
    return last && { changes: last.changes, keep_out: last.keep_out };
  }

  /** Drop the steps that touch the same entries as these changes, which never took effect. */
  forget(changes) {
    const ids = new Set(changes.map(({ id }) => id));
    const isUnrelated = (step) => !step.changes.some(({ id }) => ids.has(id));
    [this.done, this.undone] = [this.done.filter(isUnrelated), this.undone.filter(isUnrelated)];
    this.#save();
  }

  #moveStep(from, to) {
    const step = from.pop();
    if (step) to.push(step);
    this.#save();
    return step;
  }

  #save() {
    try {
      sessionStorage.setItem(this.name, JSON.stringify({ done: this.done, undone: this.undone }));
    } catch {
      sessionStorage.removeItem(this.name); // no history after a reload is better than an old one
    }
  }
}
