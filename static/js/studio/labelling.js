import { newId } from "../api.js";
import { clock } from "../time.js";
import { toast } from "../ui.js";
import { wholeLine, words } from "./pieces.js";
import { contains, extentOf, nudge, over, spokenDuring } from "./stretches.js";

const NUDGE_SECONDS = 0.5;

/** What a person does to spans. Fires "change" when the spans, the chosen one, the pen or the in-point change. */
export class Labelling extends EventTarget {
  /** The label that a drag applies. */
  pen;
  /** The times of a silent span that awaits its label. */
  marked;
  #chosenId;
  #fleeting = false;

  constructor({ contents, history, scheme, selection, player }) {
    super();
    Object.assign(this, { contents, history, scheme, selection, player });
    contents.addEventListener("spans", () => this.#changed());
    selection.addEventListener("drag", () => this.pen && this.label(this.pen));
    // Someone who labels line after line as they listen means the next line, not the last span again.
    player.addEventListener("line", () => this.#fleeting && this.choose(undefined));
  }

  get chosen() {
    const span = this.contents.span(this.#chosenId);
    return span?.deleted ? undefined : span;
  }

  choose(span) {
    this.#fleeting = false;
    if (span?.id === this.#chosenId) return;
    this.#chosenId = span?.id;
    this.#changed();
  }

  /** Choose a span and go to it. */
  open(span) {
    if (!span) return;
    this.selection.clear();
    this.player.seek(span.extent.start, this.contents.stretchOf(span.extent)?.from);
    this.choose(span);
  }

  /** The one of `spans` after the chosen one, round and round. */
  nextOf(spans) {
    return spans[(spans.indexOf(this.chosen) + 1) % spans.length];
  }

  spansOver(stretch) {
    return this.contents.spans.filter(({ extent }) => {
      const own = this.contents.stretchOf(extent);
      return own && contains(own, stretch);
    });
  }

  release() {
    this.selection.clear();
    this.pen = this.marked = this.#chosenId = undefined;
    this.#changed();
  }

  /** A label's button: it acts on what is selected or chosen, or else becomes the pen. */
  pick(label) {
    if (label !== this.pen && (this.selection.stretch || this.marked || (this.chosen && !this.pen))) {
      return this.label(label);
    }
    this.pen = label === this.pen ? undefined : label;
    this.#changed();
  }

  /** A label's key. With `alone`, it takes the place of the chosen span's other labels. */
  label(label, alone = false) {
    const { stretch } = this.selection;
    if (stretch) {
      this.selection.clear();
      this.labelText(stretch, label);
    } else if (this.marked) {
      const { start, end = this.player.time } = this.marked;
      this.draw(label, Math.min(start, end), Math.max(start, end));
    } else if (this.chosen) {
      this.relabel(this.chosen, label, alone);
    } else if (this.player.line?.text) {
      this.labelText(over(wholeLine(this.player.line)[0]), label);
      this.#fleeting = true;
    } else {
      toast("Select some words first.");
    }
  }

  labelText(stretch, label) {
    const extent = extentOf(this.contents.lines, stretch);
    const sameRange = ({ extent: { range } }) =>
      range && Object.entries(extent.range).every(([name, value]) => range[name] === value);
    const twin = this.contents.spans.find((span) => span.extent.quote === extent.quote && sameRange(span));
    if (!twin) return this.create({ extent, labels: [label] });
    this.choose(twin);
    if (!twin.labels.includes(label)) this.relabel(twin, label);
  }

  relabel(span, label, alone) {
    const others = alone ? [] : span.labels.filter((each) => each !== label);
    const labels = span.labels.includes(label) && !alone ? others : this.scheme.sorted([...others, label]);
    if (labels.length) this.change(span, { labels }, "the change of label");
    else toast("A span needs a label. Delete removes the span.");
  }

  /** Set the "start" or "end" of a silent span to the present time. */
  markTime(bound) {
    if (bound === "end" && !this.marked) return toast("Press I where the action starts, then O where it ends.");
    this.selection.clear();
    this.marked = { ...(bound === "end" && this.marked), [bound]: this.player.time };
    this.#chosenId = undefined;
    this.#changed();
  }

  draw(label, start, end) {
    if (start === end) return toast(`The span starts at ${clock(start)}. Play on to where it ends.`);
    this.marked = undefined;
    this.create({ extent: { start, end, quote: "", range: null }, labels: [label] });
  }

  /** The last of the spans becomes the chosen one. */
  create(...spans) {
    const named = spans.map((span) => ({ id: newId(), ...span }));
    [this.#chosenId, this.#fleeting] = [named.at(-1).id, false];
    this.history.do({ spans: named }, "the new span");
  }

  change(span, fields, says) {
    const differs = Object.entries(fields).some(
      ([name, value]) => JSON.stringify(span[name]) !== JSON.stringify(value),
    );
    if (differs) this.history.do({ spans: [{ id: span.id, ...fields }] }, says);
  }

  moveTo(span, stretch) {
    if (stretch) this.change(span, { extent: extentOf(this.contents.lines, stretch) }, "the resizing");
  }

  /** Put the chosen span on the selected words. */
  moveToSelection() {
    const { stretch } = this.selection;
    if (!this.chosen || !stretch) return toast("Choose a span, then select the words that it should cover.");
    this.selection.clear();
    this.moveTo(this.chosen, stretch);
  }

  retime(span, start, end) {
    if (!span.extent.range) {
      if (start >= 0 && start < end) this.change(span, { extent: { ...span.extent, start, end } }, "the resizing");
      return;
    }
    this.moveTo(span, spokenDuring(this.contents.lines, start, end));
  }

  /** Move the chosen span's `bound`, "from" or "to", by a word or a moment. */
  nudge(bound, forward) {
    const span = this.chosen;
    if (!span) return;
    const stretch = this.contents.stretchOf(span.extent);
    if (stretch) return this.moveTo(span, nudge(this.contents.lines, stretch, bound, forward, words));
    const [{ start, end }, step] = [span.extent, forward ? NUDGE_SECONDS : -NUDGE_SECONDS];
    this.retime(span, bound === "from" ? start + step : start, bound === "to" ? end + step : end);
  }

  remove() {
    const { chosen } = this;
    if (!chosen) return;
    const gone = this.contents.spans.filter((span) => span === chosen || span.passage_id === chosen.id);
    this.history.do({ spans: gone.map(({ id }) => ({ id, deleted: true })) }, "the deletion");
    toast("Span deleted. Z brings it back.");
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }
}
