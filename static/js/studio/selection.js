import { characters, wholeLine, words } from "./pieces.js";
import { between, endOf, nudge, over, pieceAfter, snap } from "./stretches.js";
import { toPoints } from "./text.js";

/** The selected text. It snaps to words, or to characters if Alt was held. Fires "drag" when the mouse has made it. */
export class TextSelection extends EventTarget {
  #cutter = words;
  #movingBound = "to";

  constructor(transcript) {
    super();
    this.transcript = transcript;
    transcript.element.addEventListener("mousedown", (down) => {
      if (down.button || down.target.closest("textarea, .handle, .chip")) return;
      this.#cutter = down.altKey ? characters : words;
      document.addEventListener("mouseup", (up) => this.#released(up), { once: true });
    });
  }

  get stretch() {
    const selection = getSelection();
    if (selection.isCollapsed) return undefined;
    const { transcript } = this;
    const range = selection.getRangeAt(0);
    if (!transcript.element.contains(selection.anchorNode)) return undefined;
    // A drag may begin or end in a margin.
    const touched = () =>
      [...transcript.element.querySelectorAll(".line p")]
        .filter((text) => range.intersectsNode(text.firstChild))
        .map((text) => transcript.lineAt(text));
    const whole = (line) => line && { line, offset: 0, stop: toPoints(line.text) };
    const from = transcript.place(range.startContainer, range.startOffset) ?? whole(touched()[0]);
    const to = transcript.place(range.endContainer, range.endOffset) ?? endOf(whole(touched().at(-1)));
    return between(from, to) && snap(transcript.contents.lines, { from, to }, this.#cutter);
  }

  set(stretch, cutter = characters) {
    this.#cutter = cutter;
    getSelection().setBaseAndExtent(...this.transcript.point(stretch.from), ...this.transcript.point(stretch.to));
  }

  clear() {
    getSelection().removeAllRanges();
  }

  /** Select one more piece, or one less. With nothing selected yet, start from `word`. */
  extend(word, forward, cutter) {
    const { lines } = this.transcript.contents;
    const old = this.stretch;
    const start = old ?? over(pieceAfter(lines, word, cutter === characters ? characters : words));
    if (!start) return;
    const withinOnePiece = !nudge(lines, start, "to", false, cutter);
    if (!old || (withinOnePiece && cutter !== wholeLine)) this.#movingBound = forward ? "to" : "from";
    const next = old || cutter === wholeLine ? nudge(lines, start, this.#movingBound, forward, cutter) : start;
    if (!next) return;
    this.set(next);
    this.transcript.reveal(next[this.#movingBound].line);
  }

  #released({ altKey }) {
    if (altKey) this.#cutter = characters;
    const { stretch } = this;
    if (!stretch) return;
    this.#movingBound = "to";
    this.set(stretch, this.#cutter);
    this.dispatchEvent(new Event("drag"));
  }
}
