// @ts-nocheck
import { lastAtOrBefore } from "../time.js";
import { fromTemplate, toast } from "../ui.js";
import { correctionsBetween, rewritten } from "./corrections.js";
import { normalise, toUtf16 } from "./text.js";

/** Corrects one line at a time, in its place. The correction is made on the lines as they were when it began. */
export class LineEditor {
  #editing;

  constructor({ contents, history, player, selection }, transcript) {
    Object.assign(this, { contents, history, player, selection, transcript });
    window.addEventListener("pagehide", () => this.#commit());
    contents.addEventListener("lines", () => this.#editing && !this.#editing.field.isConnected && this.#reattach());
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
    this.#editing = { line, field, seen: this.contents.lines };
    this.transcript.element.classList.add("correcting");
    this.transcript.row(line).append(field);
    this.transcript.reveal(line);
    fitHeight();
    field.focus();
    field.setSelectionRange(start, end);
    field.addEventListener("input", fitHeight);
    field.addEventListener("input", () => {
      this.history.sync.outbox.typing = field.value !== line.text;
    });
    field.addEventListener("keydown", (event) => this.#onKey(event));
    // This is deferred because a field also loses the focus for a moment while its row is being replaced.
    const hasLeft = () => this.#editing?.field === field && !field.matches(":focus");
    field.addEventListener("blur", () => queueMicrotask(() => hasLeft() && this.#commit()));
  }

  /** Someone else has changed this line, so the field moves to the line that is now in its place. */
  #reattach() {
    const [{ line, field }, { lines }] = [this.#editing, this.contents];
    const successor = this.contents.line(line.id) ?? lines[Math.max(0, lastAtOrBefore(lines, "start", line.start))];
    (successor ? this.transcript.row(successor) : this.transcript.element).append(field);
    field.focus();
  }

  #onKey(event) {
    const { line, field, seen } = this.#editing;
    const { value, selectionStart, selectionEnd } = field;
    const [previous, next] = [-1, 1].map((step) => seen[seen.indexOf(line) + step]);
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
    const [{ after }] = this.#finish([line], halves, "the split");
    const second = this.contents.line(after[1].id);
    if (second) this.player.goTo({ line: second, offset: 0 });
  }

  #join([first, second], firstText, secondText) {
    this.#finish([first, second], [`${firstText} ${secondText}`], "the join");
    if (first.speaker !== second.speaker) {
      toast(
        `The joined line is ${first.speaker ? `${first.speaker}’s` : "without a speaker"}. Esc, then Z, undoes it.`,
      );
    }
    const joined = this.contents.line(first.id);
    if (joined) this.#edit(joined, normalise(firstText).length + 1);
  }

  #commit() {
    if (!this.#editing) return;
    const { line, field } = this.#editing;
    const text = normalise(field.value);
    if (text === line.text) this.#close();
    else this.#finish([line], [text], text ? "the correction" : "the deletion of a line");
  }

  #finish(old, texts, description) {
    const { seen } = this.#editing;
    const corrections = correctionsBetween(seen, rewritten(seen, old, texts));
    this.#close();
    this.history.do({ corrections }, description);
    return corrections;
  }

  #close() {
    this.transcript.element.classList.remove("correcting");
    this.history.sync.outbox.typing = false;
    const { field } = this.#editing;
    this.#editing = undefined;
    if (document.activeElement === field) this.transcript.element.focus({ preventScroll: true });
    field.remove();
  }
}
