// @ts-nocheck
import { Contents } from "../studio/contents.js";

/** The agreed layer, which is the one that is edited, with the annotators' layers and what is settled in them. */
export class Layers extends Contents {
  annotatorSpans = [];
  /** Annotators' spans that they have deleted. */
  deletedSpans = [];
  /** The ids of the agreed spans that were there before any layer. They too await a ruling. */
  earlier = new Set();
  /** By layer, the stretch of each annotator who was not given the whole recording. */
  stretches = {};
  #settled = new Map();

  load(stored, applyWaiting) {
    this.annotatorSpans = stored.layered.filter((span) => !span.deleted);
    this.deletedSpans = stored.layered.filter((span) => span.deleted);
    [this.earlier, this.#settled] = [new Set(stored.earlier), new Map(stored.settled)];
    this.stretches = stored.stretches ?? {};
    super.load(stored, applyWaiting);
  }

  apply(edit, version) {
    const rulings = (edit.rulings ?? []).map(({ span_id, version }) => {
      const previous = this.#settled.get(span_id) ?? null;
      this.#settled.set(span_id, version);
      return { span_id, version: previous };
    });
    return { ...super.apply(edit, version), rulings };
  }

  /** An annotator's span needs a new ruling when they change it, or delete it after a ruling. */
  awaitsRuling({ id, layer, version, deleted }) {
    const settled = this.#settled.get(id) ?? null;
    if (deleted && settled === null) return false;
    return layer ? settled !== version : this.earlier.has(id) && settled === null;
  }
}
