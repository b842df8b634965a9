import { clock } from "../time.js";
import { afterPaint, byId, fromTemplate } from "../ui.js";
import { counted, grouped } from "./text.js";

const ROW_HEIGHT = 52;

/** The spans that pass the filters. Only the rows in view exist. */
export class SpanList {
  spans = [];
  #revealed;

  constructor(labelling) {
    Object.assign(this, { labelling, contents: labelling.contents });
    [this.list, this.label, this.speaker] = ["spans", "label-filter", "speaker-filter"].map(byId);
    this.view = this.list.parentElement;
    const update = afterPaint(() => this.#update());
    labelling.addEventListener("change", update);
    for (const filter of [this.label, this.speaker]) filter.addEventListener("change", update);
    this.contents.addEventListener("lines", () => this.#offerSpeakers());
    this.view.addEventListener("scroll", () => this.#draw());
    new ResizeObserver(() => this.#draw()).observe(this.view);
    this.list.addEventListener("click", ({ target }) => {
      labelling.open(this.contents.span(target.closest("li")?.dataset.span));
    });
  }

  /** Go to the span after or before the chosen one, or else the present time. */
  step(forward) {
    const { chosen, player } = this.labelling;
    const spans = this.#passing();
    const index = spans.indexOf(chosen);
    const byTime = forward
      ? spans.find(({ extent }) => extent.start >= player.time)
      : spans.findLast(({ extent }) => extent.start <= player.time);
    this.labelling.open(index < 0 ? byTime : spans[index + (forward ? 1 : -1)]);
  }

  #passing() {
    const { contents } = this;
    const [label, speaker] = [this.label.value, this.speaker.value];
    const looseOnly = "loose" in this.label.selectedOptions[0].dataset;
    const spokenBy = ({ extent }) => {
      const { from, to } = contents.stretchOf(extent) ?? {};
      return from && contents.lines.slice(from.line.index, to.line.index + 1).some((line) => line.speaker === speaker);
    };
    return contents.spans.filter(
      (span) => (looseOnly ? isLoose(span) : !label || span.labels.includes(label)) && (!speaker || spokenBy(span)),
    );
  }

  #update() {
    const { spans } = this.contents;
    const { chosen } = this.labelling;
    this.spans = this.#passing();
    const share = this.spans.length < spans.length ? `${grouped(this.spans.length)} of ` : "";
    byId("span-count").textContent = share + counted(spans.length, "span");
    byId("no-spans").hidden = spans.length > 0;
    const loose = spans.filter(isLoose).length;
    byId("loose-count").textContent = loose ? `${loose} not in the transcript` : "";
    this.list.style.height = `${this.spans.length * ROW_HEIGHT}px`;
    const top = this.spans.indexOf(chosen) * ROW_HEIGHT;
    if (top >= 0 && chosen.id !== this.#revealed) {
      this.view.scrollTop = Math.min(top, Math.max(this.view.scrollTop, top + ROW_HEIGHT - this.view.clientHeight));
    }
    this.#revealed = chosen?.id;
    this.#draw();
  }

  #draw() {
    const first = Math.max(0, Math.floor(this.view.scrollTop / ROW_HEIGHT) - 1);
    const shown = this.spans.slice(first, first + Math.ceil(this.view.clientHeight / ROW_HEIGHT) + 3);
    this.list.style.paddingTop = `${first * ROW_HEIGHT}px`;
    while (this.list.children.length > shown.length) this.list.lastElementChild.remove();
    while (this.list.children.length < shown.length) this.list.append(fromTemplate("span"));
    for (const [number, span] of shown.entries()) this.#fill(this.list.children[number], span);
  }

  #fill(row, span) {
    const { labelling } = this;
    const tags = row.querySelector(".tags");
    row.dataset.span = span.id;
    row.classList.toggle("chosen", span.id === labelling.chosen?.id);
    row.querySelector("time").textContent = clock(span.extent.start);
    row.querySelector(".quote").textContent = span.extent.quote;
    row.querySelector(".flag").textContent = flagOf(span);
    row.querySelector(".note").textContent = span.note;
    if (tags.textContent !== span.labels.join("")) tags.replaceChildren(...labelling.scheme.chips(span.labels));
  }

  #offerSpeakers() {
    const names = [...new Set(this.contents.lines.flatMap((line) => line.speaker ?? []))].sort();
    const { value, options } = this.speaker;
    this.speaker.replaceChildren(options[0], ...names.map((name) => new Option(name, name)));
    this.speaker.value = names.includes(value) ? value : "";
  }
}

export function isLoose({ extent }) {
  return Boolean(extent.quote) && !extent.range;
}

function flagOf(span) {
  if (isLoose(span)) return "not in the transcript";
  return span.labels[0] === "PASSAGE" && !span.reference.length ? "not linked" : "";
}
