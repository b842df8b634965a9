// @ts-nocheck

import { Bars } from "../strip/bars.js";
import { formatTime } from "../time.js";
import { fromTemplate, renderKeyed } from "../ui.js";

const SPEECH_LEAD_SECONDS = 10; // an action is often announced just before it is done
const MIN_OVERLAP_SECONDS = 0.25;

/** What was seen, labelled and said during the chosen entry. */
export class Evidence {
  #notes = {};

  constructor(element, onSeek) {
    Object.assign(this, { element, onSeek });
  }

  set(kind, notes) {
    this.#notes[kind] = new Bars(notes);
  }

  all(kind) {
    return this.#notes[kind]?.all ?? [];
  }

  show({ start, end }) {
    const sections = [...this.element.querySelectorAll("[data-evidence]")];
    const overlap = Math.min(MIN_OVERLAP_SECONDS, (end - start) / 2);
    for (const section of sections) {
      const kind = section.dataset.evidence;
      const notes =
        this.#notes[kind]?.within(start + (kind === "speech" ? -SPEECH_LEAD_SECONDS : overlap), end - overlap) ?? [];
      const items = notes.map((note, index) => ({
        ...note,
        earlier: note.end < start + overlap,
        speaker: note.speaker === notes[index - 1]?.speaker ? "" : note.speaker,
      }));
      section.hidden = !notes.length;
      renderKeyed(section.querySelector("ol"), items, (item) => this.#row(item));
    }
    this.element.querySelector("#no-evidence").hidden = sections.some((section) => !section.hidden);
  }

  #row({ start, text, speaker, detail, earlier }) {
    const row = fromTemplate("note");
    row.firstElementChild.classList.toggle("earlier", earlier);
    row.querySelector("time").textContent = formatTime(start);
    row.querySelector("bdi").textContent = speaker ?? "";
    row.querySelector("span > span").textContent = text;
    row.querySelector("small").textContent = detail ?? "";
    row.addEventListener("click", () => this.onSeek(start));
    return row;
  }
}
