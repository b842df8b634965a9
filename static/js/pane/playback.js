import { clamp } from "../time.js";
import { isLoading } from "./follower.js";

/** @import { Follower, Track } from "./follower.js" */

const EVENTS = "play pause timeupdate seeking seeked waiting canplay durationchange emptied error volumechange";

/**
 * A recording's clock, and the tracks that play in step with it. The main track's video is the clock whichever view is
 * shown, so switching cannot move it. Without a video, the time stays where it was put. Fires "update".
 */
export class Playback extends EventTarget {
  /** @type {Track | undefined} */
  main;
  #settings = { speed: 1, volume: 1, muted: false, silent: false };
  /** @type {Follower[]} */
  #followers = [];
  #time = 0;
  #frame = 0;

  /** @param {HTMLVideoElement} video */
  constructor(video) {
    super();
    this.video = video;
    for (const name of EVENTS.split(" ")) video.closest(".pane")?.addEventListener(name, () => this.#update(), true);
  }

  get time() {
    return this.main ? this.video.currentTime : this.#time;
  }

  get duration() {
    return (this.main && (this.video.duration || this.main.duration)) || Infinity;
  }

  get paused() {
    return this.video.paused;
  }

  get settings() {
    return this.#settings;
  }

  /** @param {Partial<Playback["settings"]>} changes `silent` is `muted` that the viewer cannot undo. */
  set(changes) {
    Object.assign(this.#settings, changes);
    this.#update();
  }

  /**
   * @param {Track | undefined} main
   * @param {Follower[]} followers
   */
  setTracks(main, followers) {
    const isNew = main?.url !== this.main?.url;
    [this.main, this.#followers] = [main, followers];
    if (isNew) {
      if (main) this.video.src = main.url;
      else this.video.removeAttribute("src");
      this.video.load();
    }
    this.#update();
  }

  /** @param {number} time */
  seek(time) {
    this.#time = clamp(time, 0, this.duration);
    if (this.main) this.video.currentTime = this.#time;
    this.#update();
  }

  play() {
    if (this.main) this.video.play().catch(() => {}); // the reason is shown under the picture
  }

  pause() {
    this.video.pause();
  }

  toggle() {
    if (this.paused) this.play();
    else this.pause();
  }

  #update() {
    cancelAnimationFrame(this.#frame);
    if (!this.paused) this.#frame = requestAnimationFrame(() => this.#update());
    const { time } = this;
    const present = this.#followers.filter((each) => each.reaches(time) && !each.video.error);
    this.#keepInStep(time, present);
    this.#setSound(present);
    this.dispatchEvent(new Event("update"));
  }

  /**
   * While one track loads, all stand still at a speed of zero, so that none of them counts as paused.
   * @param {number} time
   * @param {Follower[]} present
   */
  #keepInStep(time, present) {
    for (const each of this.#followers) each.place(time, !this.paused && !this.video.error);
    const waiting = present.length > 0 && [this, ...present].some(({ video }) => isLoading(video));
    const speed = waiting && !this.paused ? 0 : this.#settings.speed;
    this.video.playbackRate = speed;
    for (const each of present) each.pace(time, speed);
  }

  /**
   * The main track is heard wherever the chosen sound does not reach.
   * @param {Follower[]} present
   */
  #setSound(present) {
    const { volume, muted, silent } = this.#settings;
    const chosen = present.filter(({ track }) => track.heard).map(({ video }) => video);
    const heard = chosen.length ? chosen : [this.video];
    for (const { video } of [this, ...this.#followers]) {
      Object.assign(video, { volume, muted: muted || silent || !heard.includes(video) });
    }
  }
}
