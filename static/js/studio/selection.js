// @ts-nocheck
import { followWords } from "./span-shifts.js";
import { toCodePoints } from "./text.js";
import { endOf, nudgeBound, rangeBetween, rangeOf, snapToTokens, tokenAfter } from "./text-ranges.js";
import { characters, wholeLine, words } from "./tokens.js";

/** The selected text. It snaps to words, or to characters if Alt was held. Fires "drag" when the mouse has made it. */
export class TextSelection extends EventTarget {
  #tokenize = words;
  #movingBound = "to";

  constructor(transcript) {
    super();
    this.transcript = transcript;
    transcript.element.addEventListener("mousedown", (down) => {
      if (down.button || down.target.closest("textarea, .handle, .chip")) return;
      this.#tokenize = down.altKey ? characters : words;
      document.addEventListener("mouseup", (up) => this.#onMouseUp(up), { once: true });
    });
    transcript.contents.addEventListener("loading", () => {
      const { textRange } = this;
      if (textRange) transcript.contents.addEventListener("lines", () => this.#restore(textRange), { once: true });
    });
  }

  get textRange() {
    const selection = getSelection();
    if (selection.isCollapsed) return undefined;
    const { transcript } = this;
    // Firefox splits a selection at each line's time, which cannot be selected.
    const [range, last] = [selection.getRangeAt(0).cloneRange(), selection.getRangeAt(selection.rangeCount - 1)];
    range.setEnd(last.endContainer, last.endOffset);
    if (!transcript.element.contains(selection.anchorNode)) return undefined;
    // A drag may begin or end in a margin.
    const touched = () =>
      [...transcript.element.querySelectorAll(".line p")]
        .filter((text) => range.intersectsNode(text.firstChild))
        .map((text) => transcript.lineAt(text));
    const whole = (line) => line && { line, offset: 0, stop: toCodePoints(line.text) };
    const from = transcript.positionAt(range.startContainer, range.startOffset) ?? whole(touched()[0]);
    const to = transcript.positionAt(range.endContainer, range.endOffset) ?? endOf(whole(touched().at(-1)));
    return rangeBetween(from, to) && snapToTokens(transcript.contents.lines, { from, to }, this.#tokenize);
  }

  set(textRange, tokenize = characters) {
    this.#tokenize = tokenize;
    const { transcript } = this;
    getSelection().setBaseAndExtent(...transcript.domPoint(textRange.from), ...transcript.domPoint(textRange.to));
  }

  clear() {
    getSelection().removeAllRanges();
  }

  /** Select one more token, or one less. With nothing selected yet, start from `word`. */
  extend(word, forward, tokenize) {
    const { lines } = this.transcript.contents;
    const old = this.textRange;
    const start = old ?? rangeOf(tokenAfter(lines, word, tokenize === characters ? characters : words));
    if (!start) return;
    const withinOneToken = !nudgeBound(lines, start, "to", false, tokenize);
    if (!old || (withinOneToken && tokenize !== wholeLine)) this.#movingBound = forward ? "to" : "from";
    const next = old || tokenize === wholeLine ? nudgeBound(lines, start, this.#movingBound, forward, tokenize) : start;
    if (!next) return;
    this.set(next);
    this.transcript.reveal(next[this.#movingBound].line);
  }

  /** A line that someone else has changed gets a new element, so the selection follows its words there. */
  #restore(textRange) {
    const moved = followWords(this.transcript.contents, textRange);
    if (!moved) this.clear();
    else if (moved !== textRange) this.set(moved);
  }

  #onMouseUp({ altKey }) {
    if (altKey) this.#tokenize = characters;
    const { textRange } = this;
    if (!textRange) return;
    this.#movingBound = "to";
    this.set(textRange, this.#tokenize);
    this.dispatchEvent(new Event("drag"));
  }
}
