// @ts-nocheck
import { formatTime } from "../time.js";
import { afterPaint, byId, formatCount, formatNumber, setRowCount } from "../ui.js";

const ROW_HEIGHT = 52;

/** The spans that pass the filters. Only the rows in view exist. */
export class SpanList {
  spans = [];
  #revealedId;

  constructor(labelling) {
    Object.assign(this, { labelling, contents: labelling.contents });
    [this.list, this.label, this.speaker] = ["spans", "label-filter", "speaker-filter"].map(byId);
    this.view = this.list.parentElement;
    const update = afterPaint(() => this.#update());
    labelling.addEventListener("change", update);
    for (const filter of [this.label, this.speaker]) filter.addEventListener("change", update);
    this.contents.addEventListener("lines", () => this.#updateSpeakerFilter());
    this.view.addEventListener("scroll", () => this.#draw());
    new ResizeObserver(() => this.#draw()).observe(this.view);
    this.list.addEventListener("click", ({ target }) => {
      labelling.open(this.contents.span(target.closest("li")?.dataset.span));
    });
  }

  /** Go to the span after or before the chosen one, or else the present time. */
  step(forward) {
    const { chosen, player } = this.labelling;
    const spans = this.#filtered();
    const index = spans.indexOf(chosen);
    const byTime = forward
      ? spans.find(({ extent }) => extent.start >= player.time)
      : spans.findLast(({ extent }) => extent.start <= player.time);
    this.labelling.open(index < 0 ? byTime : spans[index + (forward ? 1 : -1)]);
  }

  #filtered() {
    const { contents } = this;
    const [label, speaker] = [this.label.value, this.speaker.value];
    const detachedOnly = "loose" in this.label.selectedOptions[0].dataset;
    const spokenBy = ({ extent }) => {
      const { from, to } = contents.textRangeOf(extent) ?? {};
      return from && contents.lines.slice(from.line.index, to.line.index + 1).some((line) => line.speaker === speaker);
    };
    const hasLabel = (span) => (detachedOnly ? isDetached(span) : !label || span.labels.includes(label));
    return contents.spans.filter((span) => hasLabel(span) && (!speaker || spokenBy(span)));
  }

  #update() {
    const { spans } = this.contents;
    const { chosen } = this.labelling;
    this.spans = this.#filtered();
    const share = this.spans.length < spans.length ? `${formatNumber(this.spans.length)} of ` : "";
    byId("span-count").textContent = share + formatCount(spans.length, "span");
    byId("no-spans").hidden = spans.length > 0;
    const detached = spans.filter(isDetached).length;
    byId("loose-count").textContent = detached ? `${detached} not in the transcript` : "";
    this.list.style.height = `${this.spans.length * ROW_HEIGHT}px`;
    const top = this.spans.indexOf(chosen) * ROW_HEIGHT;
    if (top >= 0 && chosen.id !== this.#revealedId) {
      this.view.scrollTop = Math.min(top, Math.max(this.view.scrollTop, top + ROW_HEIGHT - this.view.clientHeight));
    }
    this.#revealedId = chosen?.id;
    this.#draw();
  }

  #draw() {
    const first = Math.max(0, Math.floor(this.view.scrollTop / ROW_HEIGHT) - 1);
    const shown = this.spans.slice(first, first + Math.ceil(this.view.clientHeight / ROW_HEIGHT) + 3);
    this.list.style.paddingTop = `${first * ROW_HEIGHT}px`;
    const rows = setRowCount(this.list, "span", shown.length);
    for (const [number, span] of shown.entries()) this.#fill(rows[number], span);
  }

  #fill(row, span) {
    const { labelling } = this;
    const tags = row.querySelector(".tags");
    row.dataset.span = span.id;
    row.classList.toggle("chosen", span.id === labelling.chosen?.id);
    row.querySelector("time").textContent = formatTime(span.extent.start);
    row.querySelector(".quote").textContent = span.extent.quote;
    row.querySelector(".flag").textContent = flagOf(span);
    row.querySelector(".note").textContent = span.note;
    if (tags.textContent !== span.labels.join("")) tags.replaceChildren(...labelling.scheme.chips(span.labels));
  }

  #updateSpeakerFilter() {
    const names = [...new Set(this.contents.lines.flatMap((line) => line.speaker ?? []))].sort();
    const { value, options } = this.speaker;
    this.speaker.replaceChildren(options[0], ...names.map((name) => new Option(name, name)));
    this.speaker.value = names.includes(value) ? value : "";
  }
}

export function isDetached({ extent }) {
  return Boolean(extent.quote) && !extent.range;
}

function flagOf(span) {
  if (isDetached(span)) return "not in the transcript";
  return span.labels[0] === "PASSAGE" && !span.reference.length ? "not linked" : "";
}
