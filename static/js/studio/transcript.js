import { fromTemplate } from "../ui.js";
import { toPoints, toUnits, wordNear, wordsBetween } from "./text.js";
import { clock } from "./timing.js";

/** The transcript on the page: one element a line, with words and spans addressed as ranges of its text. */
export class Transcript {
  #byId = new Map();
  #byElement = new Map();

  constructor(element, rows) {
    this.element = element;
    this.load(rows);
  }

  /** Show these lines. Those already on the page stay in place, and so does a selection in them. */
  load(rows) {
    const ids = new Set(rows.map((row) => row.id));
    for (const line of this.#byId.values()) if (!ids.has(line.id)) this.#remove(line);
    let next = this.element.firstElementChild;
    this.lines = rows.map((row, index) => {
      const line = this.line(row.id) ?? this.#add(row.id, next);
      next = line.element.nextElementSibling;
      return this.#fill(line, row, index, rows[index - 1]);
    });
  }

  #add(id, next) {
    const element = this.element.insertBefore(fromTemplate("line"), next);
    const [, , paragraph, tags] = element.children;
    const line = { element, node: paragraph.appendChild(new Text()), tags };
    this.#byId.set(id, line);
    this.#byElement.set(element, line);
    return line;
  }

  #fill(line, row, index, previous) {
    const [time, speaker] = line.element.children;
    time.textContent = clock(row.start);
    speaker.textContent = row.speaker === previous?.speaker ? "" : row.speaker;
    if (row.text !== line.text) line.node.data = row.text;
    const words = row.words.map(([offset, stop, start, end]) => ({ offset, stop, start, end }));
    return Object.assign(line, row, { index, words });
  }

  #remove({ id, element }) {
    element.remove();
    this.#byId.delete(id);
    this.#byElement.delete(element);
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
