// @ts-nocheck
import { newId } from "../api.js";
import { toast } from "../ui.js";
import { Labelling } from "./labelling.js";
import { contains, extentOf, snapToTokens, spokenDuring } from "./text-ranges.js";
import { wholeLine } from "./tokens.js";

const [PASSAGE, HIGHLIGHT] = ["PASSAGE", "HIGHLIGHT"];
const DEFAULT_REFERENCE_SECONDS = 10; // until its other bound is set

/** An interview's spans: passages, each about a moment of the experiment, and the highlights within them. */
export class InterviewLabelling extends Labelling {
  /** `experiment` is that recording's playback. */
  constructor(parts, experiment) {
    super(parts);
    this.experiment = experiment.main && experiment;
  }

  /** The chosen passage, or that of the chosen highlight. */
  get passage() {
    return this.contents.span(this.chosen?.passage_id) ?? this.chosen;
  }

  choose(span) {
    super.choose(span);
    if (span && this.experiment && this.passage?.reference.length) {
      this.experiment.seek(this.passage.reference[0]);
    }
  }

  labelText(textRange, label) {
    const { lines } = this.contents;
    const enclosing = this.spansContaining(textRange);
    const extent = extentOf(lines, textRange);
    const duplicate = enclosing.find((span) => span.labels[0] === label && span.extent.quote === extent.quote);
    if (duplicate) return this.choose(duplicate);
    if (label === PASSAGE) return this.create({ extent, labels: [PASSAGE] });
    const wholeLines = snapToTokens(lines, textRange, wholeLine);
    const existing = enclosing.findLast((span) => span.labels[0] === PASSAGE);
    const passage = existing ?? { id: newId(), extent: extentOf(lines, wholeLines), labels: [PASSAGE] };
    this.create(...(existing ? [] : [passage]), { extent, labels: [HIGHLIGHT], passage_id: passage.id });
  }

  relabel() {
    toast("Select words first. Esc lets go of the chosen span.");
  }

  draw(label, start, end) {
    const textRange = spokenDuring(this.contents.lines, start, end);
    if (textRange) this.labelText(textRange, label);
    else toast("Nothing is said there.");
  }

  moveTo(span, textRange) {
    if (!textRange) return;
    const newRangeOf = (each) => (each === span ? textRange : this.contents.textRangeOf(each.extent));
    const leavesPassage = (highlight) => {
      const [outer, inner] = [newRangeOf(this.contents.span(highlight.passage_id)), newRangeOf(highlight)];
      return outer && inner && !contains(outer, inner);
    };
    const highlights = span.passage_id ? [span] : this.contents.spans.filter((each) => each.passage_id === span.id);
    if (highlights.some(leavesPassage)) toast("A highlight must stay within its passage.");
    else super.moveTo(span, textRange);
  }

  /** Set the "start" or "end" of the moment that the passage is about. */
  markTime(bound, time = this.experiment?.time) {
    if (!this.passage) return toast("Choose a passage first.");
    if (time === undefined) return toast("The experiment has no video here. Type the times instead.");
    const [start, end] = this.passage.reference;
    const reference =
      bound === "start"
        ? [time, end > time ? end : time + DEFAULT_REFERENCE_SECONDS]
        : [start < time ? start : Math.max(0, time - DEFAULT_REFERENCE_SECONDS), time];
    this.change(this.passage, { reference }, "the link to the experiment");
  }
}
