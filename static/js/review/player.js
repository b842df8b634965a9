// @ts-nocheck
import { clamp, formatTime } from "../time.js";
import { Playhead } from "../timeline/playhead.js";
import { byId, toast } from "../ui.js";

/** The one video, which is kept from item to item so that only a new recording has to load. */
export class ReviewPlayer {
  video = byId("video");
  #stopAt = Infinity;
  #playhead;
  #silent;

  constructor(onMove) {
    this.#playhead = new Playhead(this.video, (time) => {
      if (time >= this.#stopAt) this.pause();
      byId("now").textContent = formatTime(time);
      onMove(time);
    });
    // The browser's controls would cover a third of a cued picture.
    const { video } = this;
    video.addEventListener("volumechange", () => {
      if (!this.#silent || video.muted) return;
      video.muted = true;
      toast("The sound stays off until you have answered.");
    });
    video.addEventListener("pointerenter", () => Object.assign(video, { controls: true }));
    video.addEventListener("pointerleave", () => Object.assign(video, { controls: video.matches(".sound-only") }));
  }

  get time() {
    return this.video.currentTime;
  }

  /** Speech gives answers away, so it is `silent` while the key is hidden. */
  show({ id, unplayable, pictured }, silent) {
    const [video, source] = [this.video, unplayable ? null : `/recordings/${id}/media`];
    if (source !== video.getAttribute("src")) {
      if (source) video.src = source;
      else video.removeAttribute("src");
      video.load();
    }
    if (silent !== this.#silent) video.muted = this.#silent = silent;
    video.hidden = !source;
    video.classList.toggle("sound-only", !pictured);
    video.controls = !pictured || video.matches(":hover");
    Object.assign(byId("no-media"), { hidden: Boolean(source), textContent: unplayable });
  }

  cue(time) {
    this.pause();
    this.#playhead.seek(time);
  }

  play(period) {
    if (!period || this.video.hidden) return;
    this.cue(period.start);
    this.#stopAt = period.end;
    this.#playhead.toggle();
  }

  toggle() {
    if (!this.video.hidden) this.#playhead.toggle();
  }

  step(seconds) {
    this.#playhead.seek(clamp(this.time + seconds, 0, this.video.duration || 0));
  }

  pause() {
    this.#stopAt = Infinity;
    this.video.pause();
  }
}
