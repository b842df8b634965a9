import { newId } from "../api.js";
import { toast } from "../ui.js";
import { Labelling } from "./labelling.js";
import { wholeLine } from "./pieces.js";
import { contains, extentOf, snap, spokenDuring } from "./stretches.js";

const [PASSAGE, HIGHLIGHT] = ["PASSAGE", "HIGHLIGHT"];
const GUESSED_MOMENT = 10; // seconds, until its other bound is set

/** An interview's spans: passages, each about a moment of the experiment, and the highlights within them. */
export class InterviewLabelling extends Labelling {
  /** `experiment` is that recording's video, if it can be played. */
  constructor(parts, experiment) {
    super(parts);
    this.experiment = experiment;
  }

  /** The chosen passage, or that of the chosen highlight. */
  get passage() {
    return this.contents.span(this.chosen?.passage_id) ?? this.chosen;
  }

  choose(span) {
    super.choose(span);
    if (span && this.experiment && this.passage?.reference.length) {
      this.experiment.currentTime = this.passage.reference[0];
    }
  }

  labelText(stretch, label) {
    const { lines } = this.contents;
    const around = this.spansOver(stretch);
    const extent = extentOf(lines, stretch);
    const twin = around.find((span) => span.labels[0] === label && span.extent.quote === extent.quote);
    if (twin) return this.choose(twin);
    if (label === PASSAGE) return this.create({ extent, labels: [PASSAGE] });
    const known = around.findLast((span) => span.labels[0] === PASSAGE);
    const passage = known ?? {
      id: newId(),
      extent: extentOf(lines, snap(lines, stretch, wholeLine)),
      labels: [PASSAGE],
    };
    this.create(...(known ? [] : [passage]), { extent, labels: [HIGHLIGHT], passage_id: passage.id });
  }

  relabel() {
    toast("Select words first. Esc lets go of the chosen span.");
  }

  draw(label, start, end) {
    const stretch = spokenDuring(this.contents.lines, start, end);
    if (stretch) this.labelText(stretch, label);
    else toast("Nothing is said there.");
  }

  moveTo(span, stretch) {
    if (!stretch) return;
    const placed = (each) => (each === span ? stretch : this.contents.stretchOf(each.extent));
    const escapes = (highlight) => {
      const [outer, inner] = [placed(this.contents.span(highlight.passage_id)), placed(highlight)];
      return outer && inner && !contains(outer, inner);
    };
    const highlights = span.passage_id ? [span] : this.contents.spans.filter((each) => each.passage_id === span.id);
    if (highlights.some(escapes)) toast("A highlight must stay within its passage.");
    else super.moveTo(span, stretch);
  }

  /** Set the "start" or "end" of the moment that the passage is about. */
  markTime(bound, time = this.experiment?.currentTime) {
    if (!this.passage) return toast("Choose a passage first.");
    if (time === undefined) return toast("The experiment has no video here. Type the times instead.");
    const [start, end] = this.passage.reference;
    const reference =
      bound === "start"
        ? [time, end > time ? end : time + GUESSED_MOMENT]
        : [start < time ? start : Math.max(0, time - GUESSED_MOMENT), time];
    this.change(this.passage, { reference }, "the link to the experiment");
  }
}
