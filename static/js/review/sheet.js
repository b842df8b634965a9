import { byId } from "../ui.js";
import { fill, showCandidates, showOptions } from "./options.js";
import { onTheClock, parse } from "./periods.js";
import { Pictures } from "./pictures.js";
import { Player } from "./player.js";
import { counted, stateName } from "./queue.js";
import { Strip } from "./strip.js";

const SEEN = "You have been shown this key before, so your answer will not count towards people’s score.";

/** What the clip key plays: a timed item's answer, or else the clip around its span. */
export function clipOf({ clip, options, hidden }) {
  return (!hidden && parse(options[0])) || (clip && { start: clip[0], end: clip[1] }) || undefined;
}

/** One item on the screen. */
export class Sheet {
  #element = byId("item");
  #panels;
  #cued;
  #drawn;

  /** `acts` are the strip's. `redraw` is called when pictures arrive. */
  constructor(acts, redraw) {
    this.pictures = new Pictures(redraw);
    this.strip = new Strip(this.pictures, acts);
    this.player = new Player((time) => this.strip.setTime(time));
  }

  /** While an item is fetched, nothing of the last one may be taken for it. */
  hide() {
    this.#element.hidden = true;
    this.player.pause();
    this.#cued = this.#drawn = undefined;
  }

  scrollToTop() {
    for (const section of this.#element.querySelectorAll("section")) section.scrollTop = 0;
  }

  show(card, chosen, position) {
    const { recording, hidden } = card;
    const drawn = JSON.stringify([card, chosen, position, Boolean(this.pictures.thumbnails)]);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    const arriving = this.#cued !== `${card.id} ${hidden}`;
    this.#cued = `${card.id} ${hidden}`;
    this.#element.hidden = false;
    this.#element.dataset.id = card.id;
    this.#element.classList.toggle("key-hidden", hidden);
    this.#showHeading(card, position);
    this.#showPanels(card.panels ?? "");
    this.pictures.open(recording);
    fill(byId("question"), card.question, hidden);
    showOptions(card, chosen, this.pictures);
    showCandidates(card, chosen);
    this.player.show(recording, hidden);
    this.strip.show(card, chosen);
    if (!arriving) return;
    this.player.cue((clipOf(card) ?? parse(card.currentPoint) ?? parse(card.options[0]))?.start ?? recording.intro);
  }

  #showHeading(card, position) {
    const [clip, asked] = [clipOf(card), parse(card.currentPoint)];
    byId("position").textContent = position;
    Object.assign(byId("state"), { className: `badge ${card.state}`, textContent: stateName(card.state) });
    const comments = card.comments ? [counted(card.comments, "comment")] : [];
    byId("about").textContent = [...comments, card.recording.name, card.stage, ...card.labels].join(" · ");
    byId("asked").hidden = !card.currentPoint;
    byId("asked").lastElementChild.textContent = `Asked at ${asked ? onTheClock(asked) : card.currentPoint}`;
    byId("seen").textContent = card.seen ? SEEN : "Choose an option with its digit, then press Enter.";
    byId("cued").hidden = Boolean(card.recording.unplayable);
    byId("cued").querySelector("button").hidden = !clip;
    byId("cued").querySelector("time").textContent = clip ? onTheClock(clip) : "";
  }

  #showPanels(html) {
    if (html === this.#panels) return;
    this.#panels = html;
    const { content } = Object.assign(document.createElement("template"), { innerHTML: html });
    for (const panel of this.#element.querySelectorAll("[data-panel]")) {
      const fresh = content.querySelector(`[data-panel=${panel.dataset.panel}]`);
      if (fresh?.innerHTML !== panel.innerHTML) panel.replaceChildren(...(fresh?.children ?? []));
      if (panel.querySelector(".job")) htmx.process(panel);
    }
  }
}
