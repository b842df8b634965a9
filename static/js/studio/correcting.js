import { fromTemplate, toast } from "../ui.js";
import { replacing, rewrite } from "./rewriting.js";
import { normalise, toUnits } from "./text.js";

/** Corrects one line at a time, in its place. */
export class Correcting {
  #open;

  constructor({ contents, history, player, selection }, transcript) {
    Object.assign(this, { contents, history, player, selection, transcript });
    window.addEventListener("pagehide", () => this.#finish());
    // The line has been changed elsewhere. The server will refuse this text, which is then offered beside the other.
    contents.addEventListener("lines", () => this.#open && !this.#open.field.isConnected && this.#finish());
  }

  /** Whether corrections are possible yet. Says so if they are not. */
  allowed() {
    if (!this.history.sync.complete) toast("The transcript can be corrected once it is complete.");
    return this.history.sync.complete;
  }

  /** Open the line of the selection or the cursor, with those words selected. */
  begin() {
    const { from = this.player.place, to } = this.selection.stretch ?? {};
    if (!from || !this.allowed()) return;
    const stop = to ? (to.line === from.line ? to.offset : Infinity) : (from.stop ?? from.offset);
    this.#edit(from.line, toUnits(from.line.text, from.offset), toUnits(from.line.text, stop));
  }

  #edit(line, start, end = start) {
    const field = Object.assign(fromTemplate("correction"), { value: line.text });
    const fit = () => {
      field.style.height = "0";
      field.style.height = `${field.scrollHeight}px`;
    };
    this.#open = { line, field };
    this.transcript.element.classList.add("correcting");
    this.transcript.row(line).append(field);
    this.transcript.reveal(line);
    fit();
    field.focus();
    field.setSelectionRange(start, end);
    field.addEventListener("input", fit);
    field.addEventListener("keydown", (event) => this.#pressed(event));
    // Not at once: a field also loses the focus while its row is being replaced.
    field.addEventListener("blur", () => queueMicrotask(() => this.#open?.field === field && this.#finish()));
  }

  #pressed(event) {
    const { line, field } = this.#open;
    const { value, selectionStart, selectionEnd } = field;
    const [previous, next] = [-1, 1].map((step) => this.contents.lines[line.index + step]);
    if (event.isComposing) return;
    if (event.key === "Escape") this.#close();
    else if (event.key === "Enter" && event.shiftKey) this.#split(line, value, selectionStart);
    else if (event.key === "Enter") this.#finish();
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
    this.history.do({ corrections: [rewrite([line], halves)] }, "the split");
    this.player.goTo({ line: this.contents.lines[line.index + 1], offset: 0 });
  }

  #join(lines, first, second) {
    this.#close();
    this.history.do({ corrections: [rewrite(lines, [`${first} ${second}`])] }, "the join");
    this.#edit(this.contents.line(lines[0].id), normalise(first).length + 1);
  }

  #finish() {
    if (!this.#open) return;
    const { line, field } = this.#open;
    const text = normalise(field.value);
    this.#close();
    if (text === line.text) return;
    const neighbour = !text && (this.contents.lines[line.index - 1] ?? this.contents.lines[line.index + 1]);
    const both = neighbour && [neighbour, line].sort((a, b) => a.index - b.index);
    this.history.do({ corrections: [both ? replacing(both, [neighbour]) : rewrite([line], [text])] }, "the correction");
  }

  #close() {
    this.transcript.element.classList.remove("correcting");
    const { field } = this.#open;
    this.#open = undefined;
    if (document.activeElement === field) this.transcript.element.focus({ preventScroll: true });
    field.remove();
  }
}
