// @ts-nocheck
import { formatTime } from "../time.js";
import { fromTemplate, setChildren } from "../ui.js";
import { toCodePoints, toUtf16 } from "./text.js";

const BLOCK_LINES = 12;
const ESTIMATED_LINE_HEIGHT = 52;

/**
 * The lines on the page. They are kept in blocks, each of which stays empty until it first comes near the view.
 * Fires "view" when other lines are near it.
 */
export class Transcript extends EventTarget {
  #linesIn = new Map(); // by block
  #filled = new WeakSet();
  #near = new Set();
  #blockOf = new Map(); // by line id
  #rowOf = new WeakMap();
  #lineOf = new WeakMap();

  constructor(element, contents) {
    super();
    Object.assign(this, { element, contents });
    this.observer = new IntersectionObserver((entries) => this.#onScroll(entries), {
      root: element,
      rootMargin: "25%",
    });
    contents.addEventListener("lines", () => this.#arrange());
  }

  get nearLines() {
    return [...this.#near].flatMap((block) => this.#linesIn.get(block) ?? []).sort((a, b) => a.index - b.index);
  }

  row(line) {
    const block = this.#blockOf.get(line.id);
    if (block && !this.#filled.has(block)) this.#fill(block);
    return this.#rowOf.get(line);
  }

  lineAt(node) {
    return this.#lineOf.get((node.closest ? node : node.parentElement)?.closest(".line"));
  }

  domPoint({ line, offset }) {
    return [this.row(line).querySelector("p").firstChild, toUtf16(line.text, offset)];
  }

  range({ from, to }) {
    const [[startContainer, startOffset], [endContainer, endOffset]] = [this.domPoint(from), this.domPoint(to)];
    return new StaticRange({ startContainer, startOffset, endContainer, endOffset });
  }

  /** Undefined unless the DOM point is in a line's text. */
  positionAt(node, offset) {
    const line = node?.nodeType === Node.TEXT_NODE && node.parentElement?.matches(".line p") && this.lineAt(node);
    return line ? { line, offset: toCodePoints(line.text, offset) } : undefined;
  }

  positionUnder({ clientX, clientY }) {
    // Safari before 26.2 has only the second, and Firefox before 150 only the first.
    const caret = (document.caretPositionFromPoint ?? document.caretRangeFromPoint).call(document, clientX, clientY);
    return this.positionAt(caret?.offsetNode ?? caret?.startContainer, caret?.offset ?? caret?.startOffset);
  }

  /** Scroll only if the line is out of sight, or in the `bottomMargin`, a fraction of the view's height. */
  reveal(line, bottomMargin = 0) {
    const row = this.row(line);
    const [box, view] = [row.getBoundingClientRect(), this.element.getBoundingClientRect()];
    if (box.top >= view.top && box.bottom <= view.bottom - bottomMargin * view.height) return;
    this.element.scrollTop += box.top - view.top - Math.max(0, view.height - box.height) / 3;
  }

  /** Lines stay in their blocks, so that a correction disturbs nothing else. */
  #arrange() {
    const linesIn = new Map();
    let block;
    for (const line of this.contents.lines) {
      const own = this.#blockOf.get(line.id);
      if (own && !linesIn.has(own)) block = own;
      else if (!block || (!own && linesIn.get(block).length >= BLOCK_LINES)) block = this.#newBlock();
      if (!linesIn.has(block)) linesIn.set(block, []);
      linesIn.get(block).push(line);
    }
    for (const old of this.#linesIn.keys()) if (!linesIn.has(old)) this.observer.unobserve(old);
    this.#linesIn = linesIn;
    this.#blockOf = new Map([...linesIn].flatMap(([each, lines]) => lines.map((line) => [line.id, each])));
    setChildren(this.element, [...linesIn.keys()]);
    for (const each of linesIn.keys()) if (this.#filled.has(each)) this.#fill(each);
  }

  #newBlock() {
    const block = Object.assign(document.createElement("div"), { className: "block" });
    block.style.height = `${BLOCK_LINES * ESTIMATED_LINE_HEIGHT}px`;
    this.observer.observe(block);
    return block;
  }

  #fill(block) {
    this.#filled.add(block);
    block.style.height = "";
    const rows = this.#linesIn.get(block).map((line) => {
      const row = this.#rowOf.get(line) ?? this.#newRow(line);
      const name = line.speaker === this.contents.lines[line.index - 1]?.speaker ? "" : (line.speaker ?? "");
      const speaker = row.querySelector(".speaker");
      if (speaker.textContent !== name) speaker.textContent = name;
      return row;
    });
    setChildren(block, rows);
  }

  #newRow(line) {
    const row = fromTemplate("line");
    row.querySelector("time").textContent = formatTime(line.start);
    row.querySelector("p").append(new Text(line.text));
    this.#rowOf.set(line, row);
    this.#lineOf.set(row, line);
    return row;
  }

  #onScroll(entries) {
    for (const { target, isIntersecting } of entries) {
      if (!isIntersecting || !this.#linesIn.has(target)) {
        this.#near.delete(target);
        continue;
      }
      this.#near.add(target);
      if (!this.#filled.has(target)) this.#fillWithoutJump(target);
    }
    this.dispatchEvent(new Event("view"));
  }

  /** A block is rarely as tall as was estimated. If it begins above the view, what follows it is kept in place. */
  #fillWithoutJump(block) {
    const before = block.getBoundingClientRect();
    this.#fill(block);
    if (before.top >= this.element.getBoundingClientRect().top) return;
    const shift = block.getBoundingClientRect().bottom - before.bottom;
    this.element.scrollTop += shift;
  }
}
