// @ts-nocheck
import { fromTemplate, toast } from "../ui.js";
import { correctionFromLines, correctionFromTexts } from "./corrections.js";
import { normalise, toUtf16 } from "./text.js";

/** Corrects one line at a time, in its place. */
export class LineEditor {
  #editing;

  constructor({ contents, history, player, selection }, transcript) {
    Object.assign(this, { contents, history, player, selection, transcript });
    window.addEventListener("pagehide", () => this.#commit());
    // If the line is changed elsewhere, send this text anyway: the server refuses it, and both are then offered.
    contents.addEventListener("lines", () => this.#editing && !this.#editing.field.isConnected && this.#commit());
  }

  /** Shows a message if the transcript cannot be corrected yet. */
  checkEditable() {
    if (!this.history.sync.complete) toast("The transcript can be corrected once it is complete.");
    return this.history.sync.complete;
  }

  /** Open the line of the selection or the cursor, with those words selected. */
  begin() {
    const { from = this.player.cursor, to } = this.selection.textRange ?? {};
    if (!from || !this.checkEditable()) return;
    const stop = to ? (to.line === from.line ? to.offset : Infinity) : (from.stop ?? from.offset);
    this.#edit(from.line, toUtf16(from.line.text, from.offset), toUtf16(from.line.text, stop));
  }

  #edit(line, start, end = start) {
    const field = Object.assign(fromTemplate("correction"), { value: line.text });
    const fitHeight = () => {
      field.style.height = "0";
      field.style.height = `${field.scrollHeight}px`;
    };
    this.#editing = { line, field };
    this.transcript.element.classList.add("correcting");
    this.transcript.row(line).append(field);
    this.transcript.reveal(line);
    fitHeight();
    field.focus();
    field.setSelectionRange(start, end);
    field.addEventListener("input", fitHeight);
    field.addEventListener("keydown", (event) => this.#onKey(event));
    // This is deferred because a field also loses the focus while its row is being replaced.
    field.addEventListener("blur", () => queueMicrotask(() => this.#editing?.field === field && this.#commit()));
  }

  #onKey(event) {
    const { line, field } = this.#editing;
    const { value, selectionStart, selectionEnd } = field;
    const [previous, next] = [-1, 1].map((step) => this.contents.lines[line.index + step]);
    if (event.isComposing) return;
    if (event.key === "Escape") this.#close();
    else if (event.key === "Enter" && event.shiftKey) this.#split(line, value, selectionStart);
    else if (event.key === "Enter") this.#commit();
    else if (event.key === "Backspace" && !selectionEnd && previous && value)
      this.#join([previous, line], previous.text, value);
    else if (event.key === "Delete" && selectionStart === value.length && next && value)
      this.#join([line, next], value, next.text);
    else return;
    event.preventDefault();
  }

  #split(line, text, at) {
    const halves = [text.slice(0, at), text.slice(at)].map(normalise);
    if (!halves.every(Boolean)) return toast("Put the caret between two words to split the line there.");
    this.#close();
    this.history.do({ corrections: [correctionFromTexts([line], halves)] }, "the split");
    this.player.goTo({ line: this.contents.lines[line.index + 1], offset: 0 });
  }

  #join(lines, first, second) {
    this.#close();
    this.history.do({ corrections: [correctionFromTexts(lines, [`${first} ${second}`])] }, "the join");
    this.#edit(this.contents.line(lines[0].id), normalise(first).length + 1);
  }

  #commit() {
    if (!this.#editing) return;
    const { line, field } = this.#editing;
    const text = normalise(field.value);
    this.#close();
    if (text === line.text) return;
    const neighbour = !text && (this.contents.lines[line.index - 1] ?? this.contents.lines[line.index + 1]);
    const both = neighbour && [neighbour, line].sort((a, b) => a.index - b.index);
    const correction = both ? correctionFromLines(both, [neighbour]) : correctionFromTexts([line], [text]);
    this.history.do({ corrections: [correction] }, "the correction");
  }

  #close() {
    this.transcript.element.classList.remove("correcting");
    const { field } = this.#editing;
    this.#editing = undefined;
    if (document.activeElement === field) this.transcript.element.focus({ preventScroll: true });
    field.remove();
  }
}
