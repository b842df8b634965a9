import { clamp } from "../time.js";

/**
 * A camera or a microphone. Its time t lies at `offset + t * (1 + drift)` on the recording's clock.
 * @typedef {object} Track
 * @property {string} name
 * @property {string} url
 * @property {number} offset
 * @property {number} drift
 * @property {number} duration
 * @property {boolean} pictured
 * @property {boolean} heard
 */

// These are in seconds.
const SEEK_TOLERANCE = 0.002;
const START_CORRECTING = 0.02;
const STOP_CORRECTING = 0.008;
const MAX_CORRECTED = 0.3;

const CORRECTION_GAIN = 4;
const MAX_HEARD_CHANGE = 0.25; // of the speed, or of the usual speed if that is more
const MAX_UNHEARD_CHANGE = 0.8;

/** @type {(track: Track, time: number) => number} */
export const timeIn = ({ offset, drift }, time) => (time - offset) / (1 + drift);

/** @type {(video: HTMLVideoElement) => boolean} */
export const isLoading = ({ error, ended, seeking, readyState, HAVE_FUTURE_DATA }) =>
  !error && !ended && (seeking || readyState < HAVE_FUTURE_DATA);

/** Keeps a further track in step with the recording's clock. Its video is hidden where it does not reach. */
export class Follower {
  #correcting = false;
  #sought = Number.NaN; // a video may land beside its target, and must not be sent there for ever

  /**
   * @param {HTMLVideoElement} video
   * @param {Track} track
   */
  constructor(video, track) {
    this.video = video;
    this.track = track;
    video.src = track.url;
  }

  get #duration() {
    return this.video.duration || this.track.duration;
  }

  /** @param {number} time */
  reaches(time) {
    const own = timeIn(this.track, time);
    return own >= 0 && own < this.#duration;
  }

  /**
   * Go to the recording's `time`, or as near to it as the track reaches.
   * @param {number} time
   * @param {boolean} playing
   */
  place(time, playing) {
    const { video } = this;
    const reaches = this.reaches(time);
    const runs = playing && reaches;
    const target = clamp(timeIn(this.track, time), 0, this.#duration);
    const moving = runs && video.playbackRate > 0 && !video.seeking;
    const tolerance = moving ? MAX_CORRECTED * Math.max(1, video.playbackRate) : SEEK_TOLERANCE;
    video.toggleAttribute("hidden", !reaches);
    if (!runs) video.pause();
    if (moving) this.#sought = Number.NaN;
    if (Math.abs(target - video.currentTime) > tolerance && target !== this.#sought) {
      video.currentTime = this.#sought = target;
    }
    // Playing a video that has ended would start it again.
    if (runs && video.paused && !video.ended && !video.error) video.play().catch(() => {});
  }

  /**
   * Small gaps are closed by playing a little faster or slower, since a seek would be seen and heard.
   * @param {number} time
   * @param {number} speed
   */
  pace(time, speed) {
    const gap = timeIn(this.track, time) - this.video.currentTime;
    this.#correcting = Math.abs(gap) > (this.#correcting ? STOP_CORRECTING : START_CORRECTING);
    const limit = this.video.muted ? MAX_UNHEARD_CHANGE : MAX_HEARD_CHANGE / Math.min(speed, 1);
    const change = this.#correcting ? clamp((CORRECTION_GAIN * gap) / speed, -limit, limit) : 0;
    this.video.playbackRate = speed && Number((speed * (1 + change)).toFixed(2));
  }

  /** Stop the download, which removing the element would not. */
  close() {
    this.video.removeAttribute("src");
    this.video.load();
  }
}
