import { fromTemplate } from "../ui.js";
import { toPoints, toUnits, wordNear, wordsBetween } from "./text.js";
import { clock } from "./timing.js";

/** The transcript on the page: one element a line, with words and spans addressed as ranges of its text. */
export class Transcript {
  #byId = new Map();
  #byElement = new Map();

  constructor(element, rows) {
    this.element = element;
    this.lines = rows.map((row, index) => this.#addLine(row, index, rows[index - 1]));
  }

  #addLine(row, index, previous) {
    const element = this.element.appendChild(fromTemplate("line"));
    const [time, speaker, paragraph, tags] = element.children;
    time.textContent = clock(row.start);
    if (row.speaker !== previous?.speaker) speaker.textContent = row.speaker;
    const node = paragraph.appendChild(new Text(row.text));
    const words = row.words.map(([offset, stop, start, end]) => ({ offset, stop, start, end }));
    const line = { ...row, index, words, element, node, tags };
    this.#byId.set(line.id, line);
    this.#byElement.set(element, line);
    return line;
  }

  line(id) {
    return this.#byId.get(id);
  }

  /** The time of the word that was clicked, or of the line where the click was beside its words. */
  timeOfClick({ target }) {
    const line = this.#byElement.get(target.closest(".line"));
    const { anchorNode, anchorOffset } = getSelection();
    if (!line || !target.matches("p") || anchorNode !== line.node) return line?.start;
    return wordNear(this.#place(anchorNode, anchorOffset))?.start;
  }

  /** The selection, widened to whole words. */
  selectedWords() {
    const selection = getSelection();
    if (selection.isCollapsed || !this.lines.length) return undefined;
    const { startContainer, startOffset, endContainer, endOffset } = selection.getRangeAt(0);
    return wordsBetween(this.lines, this.#place(startContainer, startOffset), this.#place(endContainer, endOffset));
  }

  /** Where a point in the page falls in the text. One between lines counts as the end of the line before. */
  #place(node, offset) {
    const point = new Range();
    point.setStart(node, offset);
    const line = this.lines.findLast((each) => point.comparePoint(each.node, 0) <= 0);
    if (!line) return { line: this.lines[0], offset: 0 };
    return { line, offset: toPoints(line.text, node === line.node ? offset : line.text.length) };
  }

  /** A range of the page for each line that a stored range covers. */
  pieces({ start_line_id, start_offset, end_line_id, end_offset }) {
    const [first, last] = [this.line(start_line_id), this.line(end_line_id)];
    if (!first || !last) return [];
    return this.lines
      .slice(first.index, last.index + 1)
      .map((line) => this.piece(line, line === first ? start_offset : 0, line === last ? end_offset : undefined));
  }

  piece({ node, text }, from, to) {
    const [startOffset, endOffset] = [toUnits(text, from), toUnits(text, to)];
    return new StaticRange({ startContainer: node, startOffset, endContainer: node, endOffset });
  }
}
