// @ts-nocheck
import { formatPeriod } from "../time.js";
import { fromTemplate, renderKeyed } from "../ui.js";

/** The entries in order, with each fault and gap at its place among them. */
export class EntryList {
  #rows = new Map();
  #playing;

  constructor(element, { onChoose, onFillGap }) {
    Object.assign(this, { element, onChoose, onFillGap });
  }

  show(entries, findings, chosen) {
    const shown = entries.map(({ id, start, end, kind, subject, text, detail, conflicts }) => {
      return { id, time: start, end, kind, subject, text, note: conflicts[0] ?? detail };
    });
    const items = [...findings, ...shown].sort((a, b) => a.time - b.time);
    const hadFocus = this.element.contains(document.activeElement);
    const rows = renderKeyed(this.element, items, (item) => (item.id ? this.#entryRow(item) : this.#findingRow(item)));
    this.#rows = new Map(items.map(({ id }, index) => [id, rows[index]]).filter(([id]) => id));
    // The list has one tab stop, however long it is.
    const tabStop = this.#rows.has(chosen) ? chosen : entries[0]?.id;
    for (const [id, { firstElementChild: button }] of this.#rows) {
      button.ariaCurrent = id === chosen ? "true" : null;
      button.tabIndex = id === tabStop ? 0 : -1;
      if (hadFocus && id === chosen) button.focus({ preventScroll: true, focusVisible: false });
    }
  }

  reveal(id) {
    this.#rows.get(id)?.scrollIntoView({ block: "nearest" });
  }

  markPlaying(id) {
    const row = this.#rows.get(id);
    if (row === this.#playing) return;
    this.#playing?.classList.remove("playing");
    row?.classList.add("playing");
    this.#playing = row;
  }

  #entryRow({ id, time, end, kind, subject, text, note }) {
    const row = fromTemplate("entry-row");
    row.classList.toggle("state", subject !== null);
    row.classList.toggle("clip", kind === "clip");
    row.querySelector("time").textContent = formatPeriod(time, end);
    row.querySelector(".badge").textContent = subject;
    row.querySelector(".badge + span").textContent = text;
    row.querySelector("small").textContent = note ?? "";
    row.addEventListener("click", () => this.onChoose(id));
    return row;
  }

  #findingRow({ time, message, is_fault: isFault }) {
    const row = fromTemplate("finding");
    const [words, fill] = row.children;
    row.classList.toggle("fault", isFault);
    words.textContent = message;
    fill.hidden = isFault;
    fill.addEventListener("click", () => this.onFillGap(time));
    return row;
  }
}
