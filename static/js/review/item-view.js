// @ts-nocheck
import { byId, formatCount } from "../ui.js";
import { setField, showCandidates, showOptions } from "./options.js";
import { clipPeriod, parsePeriod, periodLabel } from "./periods.js";
import { OptionPictures } from "./pictures.js";
import { ReviewPlayer } from "./player.js";
import { stageMeaning, stageTitle } from "./stages.js";
import { isSettling, STATE_NAMES } from "./states.js";
import { OptionStrip } from "./strip.js";

const KEY_SEEN_NOTICE = "You have been shown this answer before, so yours will not count towards people’s score.";

/** What the clip key plays: a set's chosen clip, a timed item's answer, or else the clip around its span. */
export function clipOf({ clip, options, hidden, members }, chosen) {
  if (members) return clipPeriod((members[chosen] ?? members.find(Boolean)).clip);
  return (!hidden && parsePeriod(options[0])) || clipPeriod(clip);
}

export class ItemView {
  #element = byId("item");
  #panels;
  #cued;
  #drawn;

  constructor(optionEditor, onPicturesLoaded) {
    this.pictures = new OptionPictures(onPicturesLoaded);
    this.strip = new OptionStrip(this.pictures, optionEditor);
    this.player = new ReviewPlayer((time) => this.strip.setTime(time));
  }

  /** The previous item is hidden while the next loads, so that one is not mistaken for the other. */
  hide() {
    this.#element.hidden = true;
    this.player.hide();
    this.#cued = this.#drawn = undefined;
  }

  scrollToTop() {
    for (const section of this.#element.querySelectorAll("section")) section.scrollTop = 0;
  }

  show(card, chosen, position) {
    const { recording, media, hidden } = card;
    const drawn = JSON.stringify([card, chosen, position, Boolean(this.pictures.thumbnails)]);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    const isNewItem = this.#cued !== `${card.id} ${hidden}`;
    this.#cued = `${card.id} ${hidden}`;
    this.#element.hidden = false;
    this.#element.dataset.id = card.id;
    this.#element.classList.toggle("key-hidden", hidden);
    this.#element.classList.toggle("set", Boolean(card.members));
    this.#element.classList.toggle("broken", Boolean(card.broken));
    this.#element.classList.toggle("settling", isSettling(card));
    this.#showHeading(card, chosen, position);
    this.#showPanels(card.panels ?? "");
    this.pictures.open(recording, media);
    setField(byId("question"), card.question, hidden);
    showOptions(card, chosen, this.pictures);
    showCandidates(card, chosen);
    this.player.show(card);
    this.strip.show(card, chosen);
    if (!isNewItem) return;
    const period = clipOf(card, chosen) ?? parsePeriod(card.currentPoint) ?? parsePeriod(card.options[0]);
    this.player.cue(period?.start ?? recording.intro);
  }

  #showHeading(card, chosen, position) {
    const [clip, asked] = [clipOf(card, chosen), parsePeriod(card.currentPoint)];
    byId("position").textContent = position;
    Object.assign(byId("state"), { className: `badge ${card.state}`, textContent: STATE_NAMES[card.state] });
    const comments = card.comments ? [formatCount(card.comments, "comment")] : [];
    const labels = card.members ? ["contrast set"] : card.labels;
    byId("about").textContent = [...comments, card.recording.name, ...labels].join(" · ");
    byId("stage").textContent = [stageTitle(card.stage), stageMeaning(card.stage)].filter(Boolean).join(" · ");
    byId("asked").hidden = !card.currentPoint;
    byId("asked").lastElementChild.textContent = `Asked at ${asked ? periodLabel(asked) : card.currentPoint}`;
    byId("seen").textContent = card.seen ? KEY_SEEN_NOTICE : "Choose an option, then press Answer.";
    byId("cued").hidden = Boolean(card.media.unplayable);
    byId("cued").querySelector("button").hidden = !clip;
    byId("cued").querySelector("time").textContent = clip ? periodLabel(clip) : "";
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
