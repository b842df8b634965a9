// @ts-nocheck
import { newId } from "../api.js";
import { formatTime } from "../time.js";
import { toast } from "../ui.js";
import { contains, extentOf, nudgeBound, rangeOf, spokenDuring } from "./text-ranges.js";
import { wholeLine, words } from "./tokens.js";

const NUDGE_SECONDS = 0.5;

/** Creates, changes and deletes spans. Fires "change" when they, the chosen one, the pen or the marked times do. */
export class Labelling extends EventTarget {
  /** The label that a drag applies. */
  pen;
  /** The in and out points of a silent span that has no label yet. */
  markedTimes;
  /** The suggestion that is chosen in place of a span. */
  suggestionId;
  #chosenId;
  #deselectOnNextLine = false;

  constructor({ contents, history, scheme, selection, player }) {
    super();
    Object.assign(this, { contents, history, scheme, selection, player });
    contents.addEventListener("spans", () => this.#changed());
    selection.addEventListener("drag", () => this.pen && this.label(this.pen));
    // When labelling line after line during playback, the next key is meant for the new line, not the last span.
    player.addEventListener("line", () => this.#deselectOnNextLine && this.choose(undefined));
  }

  get chosen() {
    const span = this.contents.span(this.#chosenId);
    return span?.deleted ? undefined : span;
  }

  choose(span) {
    this.#deselectOnNextLine = false;
    if (span?.id === this.#chosenId && !this.suggestionId) return;
    [this.#chosenId, this.suggestionId] = [span?.id, undefined];
    this.#changed();
  }

  chooseSuggestion(id) {
    this.deselect();
    [this.suggestionId, this.#deselectOnNextLine] = [id, false];
    this.#changed();
  }

  open(span) {
    if (!span) return;
    this.selection.clear();
    this.player.seek(span.extent.start, this.contents.textRangeOf(span.extent)?.from);
    this.choose(span);
  }

  /** The one of `spans` after the chosen one, wrapping round at the end. */
  nextOf(spans) {
    return spans[(spans.indexOf(this.chosen) + 1) % spans.length];
  }

  spansContaining(textRange) {
    return this.contents.spans.filter(({ extent }) => {
      const own = this.contents.textRangeOf(extent);
      return own && contains(own, textRange);
    });
  }

  deselect() {
    this.selection.clear();
    this.pen = this.markedTimes = this.#chosenId = this.suggestionId = undefined;
    this.#changed();
  }

  /** Labels what is selected or chosen. With nothing to label, it toggles the pen. */
  clickLabel(label) {
    if (label !== this.pen && (this.selection.textRange || this.markedTimes || (this.chosen && !this.pen))) {
      return this.label(label);
    }
    this.pen = label === this.pen ? undefined : label;
    this.#changed();
  }

  /** Handles a label's key. With `exclusive`, the label replaces the chosen span's other labels. */
  label(label, exclusive = false) {
    const { textRange } = this.selection;
    if (textRange) {
      this.selection.clear();
      this.labelText(textRange, label);
    } else if (this.markedTimes) {
      const { start, end = this.player.time } = this.markedTimes;
      this.draw(label, Math.min(start, end), Math.max(start, end));
    } else if (this.chosen) {
      this.relabel(this.chosen, label, exclusive);
    } else if (this.player.line?.text) {
      this.labelText(rangeOf(wholeLine(this.player.line)[0]), label);
      this.#deselectOnNextLine = true;
    } else {
      toast("Select some words first.");
    }
  }

  labelText(textRange, label) {
    const extent = extentOf(this.contents.lines, textRange);
    const sameRange = ({ extent: { range } }) =>
      range && Object.entries(extent.range).every(([name, value]) => range[name] === value);
    const duplicate = this.contents.spans.find((span) => span.extent.quote === extent.quote && sameRange(span));
    if (!duplicate) return this.create({ extent, labels: [label] });
    this.choose(duplicate);
    if (!duplicate.labels.includes(label)) this.relabel(duplicate, label);
  }

  relabel(span, label, exclusive) {
    const others = exclusive ? [] : span.labels.filter((each) => each !== label);
    const labels = span.labels.includes(label) && !exclusive ? others : this.scheme.sorted([...others, label]);
    if (labels.length) this.change(span, { labels }, "the change of label");
    else toast("A span needs a label. Delete removes the span.");
  }

  /** Set the "start" or "end" of a silent span to the present time. */
  markTime(bound) {
    if (bound === "end" && !this.markedTimes) return toast("Press I where the action starts, then O where it ends.");
    this.selection.clear();
    this.markedTimes = { ...(bound === "end" && this.markedTimes), [bound]: this.player.time };
    this.#chosenId = this.suggestionId = undefined;
    this.#changed();
  }

  draw(label, start, wantedEnd) {
    const end = Math.min(wantedEnd, this.player.duration);
    if (start >= end) return toast(`The span starts at ${formatTime(start)}. Play on to where it ends.`);
    this.markedTimes = undefined;
    this.create({ extent: { start, end, quote: "", range: null }, labels: [label] });
  }

  /** The last of the spans becomes the chosen one. */
  create(...spans) {
    const withIds = spans.map((span) => ({ id: newId(), ...span }));
    [this.#chosenId, this.suggestionId, this.#deselectOnNextLine] = [withIds.at(-1).id, undefined, false];
    if (!this.history.do({ spans: withIds }, "the new span")) this.#changed();
  }

  change(span, fields, description) {
    const differs = ([name, value]) => JSON.stringify(span[name]) !== JSON.stringify(value);
    if (Object.entries(fields).some(differs)) this.history.do({ spans: [{ id: span.id, ...fields }] }, description);
  }

  moveTo(span, textRange) {
    if (textRange) this.change(span, { extent: extentOf(this.contents.lines, textRange) }, "the resizing");
  }

  moveToSelection() {
    const { textRange } = this.selection;
    if (!this.chosen || !textRange) return toast("Choose a span, then select the words that it should cover.");
    this.selection.clear();
    this.moveTo(this.chosen, textRange);
  }

  retime(span, from, to) {
    if (span.extent.range) return this.moveTo(span, spokenDuring(this.contents.lines, from, to));
    const [start, end] = [Math.max(0, from), Math.min(to, this.player.duration)];
    if (start < end) this.change(span, { extent: { ...span.extent, start, end } }, "the resizing");
  }

  /** Move the chosen span's `bound`, "from" or "to", by a word, or in time if the span is silent. */
  nudge(bound, forward) {
    const span = this.chosen;
    if (!span) return;
    const textRange = this.contents.textRangeOf(span.extent);
    if (textRange) return this.moveTo(span, nudgeBound(this.contents.lines, textRange, bound, forward, words));
    const [{ start, end }, step] = [span.extent, forward ? NUDGE_SECONDS : -NUDGE_SECONDS];
    this.retime(span, bound === "from" ? start + step : start, bound === "to" ? end + step : end);
  }

  deleteChosen() {
    const { chosen } = this;
    if (!chosen) return;
    const toDelete = this.contents.spans.filter((span) => span === chosen || span.passage_id === chosen.id);
    this.history.do({ spans: toDelete.map(({ id }) => ({ id, deleted: true })) }, "the deletion");
    toast("Span deleted. Z brings it back.");
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }
}
