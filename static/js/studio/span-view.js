import { fromTemplate } from "../ui.js";
import { clock, lastAtOrBefore } from "./timing.js";

/** Shows each span three ways: as colour on its words, as names beside its first line, and in the list. */
export class SpanView {
  #drawn = new Map();
  #inOrder = [];
  #chosen = new Highlight();

  /** `hues` maps each label to the name of its colour. */
  constructor(transcript, list, hues) {
    Object.assign(this, { transcript, list, hues });
    for (const hue of hues.values()) CSS.highlights.set(hue, new Highlight());
    this.#chosen.priority = 1;
    CSS.highlights.set("chosen", this.#chosen);
  }

  get count() {
    return this.#drawn.size;
  }

  update(id, span) {
    if (this.#drawn.has(id)) this.#erase(id);
    if (span) this.#draw(span);
  }

  choose(id) {
    const drawn = this.#drawn.get(id);
    this.list.querySelector(".chosen")?.classList.remove("chosen");
    this.#chosen.clear();
    if (!drawn) return;
    for (const piece of drawn.pieces) this.#chosen.add(piece);
    drawn.row.classList.add("chosen");
    drawn.row.scrollIntoView({ block: "nearest" });
  }

  #draw(span) {
    const pieces = span.range ? this.transcript.pieces(span.range) : [];
    const highlights = span.labels.map((label) => CSS.highlights.get(this.hues.get(label)));
    for (const highlight of highlights) for (const piece of pieces) highlight.add(piece);
    const chips = this.#chips(span);
    this.transcript.line(span.range?.start_line_id)?.tags.append(...chips);

    const drawn = { start: span.start, pieces, highlights, chips, row: this.#row(span) };
    const index = lastAtOrBefore(this.#inOrder, "start", span.start) + 1;
    this.list.insertBefore(drawn.row, this.#inOrder[index]?.row ?? null);
    this.#inOrder.splice(index, 0, drawn);
    this.#drawn.set(span.id, drawn);
  }

  #erase(id) {
    const drawn = this.#drawn.get(id);
    for (const highlight of drawn.highlights) for (const piece of drawn.pieces) highlight.delete(piece);
    for (const element of [drawn.row, ...drawn.chips]) element.remove();
    this.#inOrder.splice(this.#inOrder.indexOf(drawn), 1);
    this.#drawn.delete(id);
  }

  #row(span) {
    const row = fromTemplate("span");
    row.dataset.span = span.id;
    row.classList.toggle("loose", Boolean(span.quote && !span.range));
    row.querySelector("time").textContent = clock(span.start);
    row.querySelector(".tags").append(...this.#chips(span));
    row.querySelector(".clamp").textContent = span.quote;
    return row;
  }

  #chips(span) {
    return span.labels.map((label) => {
      const chip = document.createElement("span");
      chip.className = `chip ${this.hues.get(label)}`;
      chip.textContent = label;
      chip.dataset.span = span.id;
      return chip;
    });
  }
}
