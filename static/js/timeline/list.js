import { clock } from "../time.js";
import { fromTemplate } from "../ui.js";
import { showEach } from "./children.js";

/** The entries in order, with each fault and gap at its place among them. */
export class List {
  #rows = new Map();
  #playing;

  constructor(element, { onChoose, onFill }) {
    Object.assign(this, { element, onChoose, onFill });
  }

  show(entries, findings, chosen) {
    const shown = entries.map(({ id, start, end, subject, text, conflicts }) => {
      return { id, time: start, end, subject, text, conflict: conflicts[0] };
    });
    const items = [...findings, ...shown].sort((a, b) => a.time - b.time);
    const hadFocus = this.element.contains(document.activeElement);
    const rows = showEach(this.element, items, (item) => (item.id ? this.#entry(item) : this.#finding(item)));
    this.#rows = new Map(items.map(({ id }, index) => [id, rows[index]]).filter(([id]) => id));
    // One stop for Tab, however long the list is.
    const stop = this.#rows.has(chosen) ? chosen : entries[0]?.id;
    for (const [id, { firstElementChild: button }] of this.#rows) {
      button.ariaCurrent = id === chosen ? "true" : null;
      button.tabIndex = id === stop ? 0 : -1;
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

  #entry({ id, time, end, subject, text, conflict }) {
    const row = fromTemplate("entry-row");
    row.classList.toggle("state", subject !== null);
    row.querySelector("time").textContent = `${clock(time)} – ${clock(end)}`;
    row.querySelector(".badge").textContent = subject;
    row.querySelector(".badge + span").textContent = text;
    row.querySelector("small").textContent = conflict ?? "";
    row.addEventListener("click", () => this.onChoose(id));
    return row;
  }

  #finding({ time, message, is_fault: isFault }) {
    const row = fromTemplate("finding");
    const [words, fill] = row.children;
    row.classList.toggle("fault", isFault);
    words.textContent = message;
    fill.hidden = isFault;
    fill.addEventListener("click", () => this.onFill(time));
    return row;
  }
}
