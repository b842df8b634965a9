// @ts-nocheck
import { VideoPane } from "../pane/pane.js";
import { setUpResizer } from "../pane/resizer.js";
import { byId } from "../ui.js";
import { isBlanked } from "./periods.js";

/** Plays an item's clips. The pane is kept from item to item, so that only a new recording has to load. */
export class ReviewPlayer {
  pane = new VideoPane(byId("video-pane"));
  playback = this.pane.playback;
  #stopAt = Infinity;
  #card = {};

  constructor(onMove) {
    setUpResizer(byId("resizer"));
    this.playback.addEventListener("update", () => {
      if (this.time >= this.#stopAt) this.pause();
      this.#blank();
      onMove(this.time);
    });
  }

  get time() {
    return this.playback.time;
  }

  /** Speech gives answers away, so while the key is hidden the reviewer gets only what a model does. */
  show(card) {
    const { media, hidden: keyHidden } = card;
    this.#card = card;
    this.pane.open(media, { views: [media.modelView], asModel: keyHidden });
    const hasViews = !keyHidden && media.tracks.filter((track) => track.pictured).length > 1;
    for (const part of document.querySelectorAll(".view-keys")) part.hidden = !hasViews;
    this.#blank();
  }

  #blank() {
    this.pane.element.classList.toggle("blanked", isBlanked(this.#card, this.time));
  }

  /** A full screen with nothing in it would leave the page out of reach. */
  hide() {
    this.pause();
    if (document.fullscreenElement) document.exitFullscreen();
  }

  cue(time) {
    this.pause();
    this.playback.seek(time);
  }

  play(period) {
    if (!period) return;
    this.cue(period.start);
    this.#stopAt = period.end;
    this.playback.play();
  }

  step(seconds) {
    this.playback.seek(this.time + seconds);
  }

  pause() {
    this.#stopAt = Infinity;
    this.playback.pause();
  }
}
