import { clock } from "../time.js";
import { Bars } from "../tracks/bars.js";
import { fromTemplate } from "../ui.js";
import { showEach } from "./children.js";

const HEARD_BEFORE = 10; // seconds; an act is often announced just ahead
const GRAZE = 0.25;

/** What was seen, labelled and said during the chosen entry. */
export class Evidence {
  #notes = {};

  constructor(element, onSeek) {
    Object.assign(this, { element, onSeek });
  }

  set(evidence) {
    this.#notes = Object.fromEntries(Object.entries(evidence).map(([kind, notes]) => [kind, new Bars(notes)]));
  }

  all(kind) {
    return this.#notes[kind]?.all ?? [];
  }

  show({ start, end }) {
    const sections = [...this.element.querySelectorAll("[data-evidence]")];
    const graze = Math.min(GRAZE, (end - start) / 2);
    for (const section of sections) {
      const kind = section.dataset.evidence;
      const notes = this.#notes[kind]?.within(start + (kind === "speech" ? -HEARD_BEFORE : graze), end - graze) ?? [];
      const items = notes.map((note, index) => ({
        ...note,
        earlier: note.end < start + graze,
        speaker: note.speaker === notes[index - 1]?.speaker ? "" : note.speaker,
      }));
      section.hidden = !notes.length;
      showEach(section.querySelector("ol"), items, (item) => this.#row(item));
    }
    this.element.querySelector("#no-evidence").hidden = sections.some((section) => !section.hidden);
  }

  #row({ start, text, speaker, detail, earlier }) {
    const row = fromTemplate("note");
    row.firstElementChild.classList.toggle("earlier", earlier);
    row.querySelector("time").textContent = clock(start);
    row.querySelector("bdi").textContent = speaker ?? "";
    row.querySelector("span > span").textContent = text;
    row.querySelector("small").textContent = detail ?? "";
    row.addEventListener("click", () => this.onSeek(start));
    return row;
  }
}
