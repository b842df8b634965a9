// @ts-nocheck

import { clamp, lastAtOrBefore } from "../time.js";
import { setCssHighlight } from "../ui.js";
import { endOf, rangeOf, tokenAfter, tokenBefore } from "./text-ranges.js";
import { timesAt, words } from "./tokens.js";

const SEEK_TOLERANCE = 0.002; // a browser may report a time just short of the one it was told to seek
const WORD_HOLD_SECONDS = 0.3;
const MIN_SILENCE_SECONDS = 2;
const SPEECH_MARGIN = 0.4;
const SCROLLING_KEYS = ["PageUp", "PageDown", "Home", "End"];

/**
 * The present time, line and word, which the video moves if there is one. The word is also the keyboard's cursor.
 * Fires "time", "line", and "follow" when the transcript starts or stops following.
 */
export class Player extends EventTarget {
  time = 0;
  line;
  word;
  following = true;
  skipsSilence = false;
  loopedSpanId;

  constructor(playback, transcript) {
    super();
    Object.assign(this, { playback, transcript, contents: transcript.contents });
    this.contents.addEventListener("lines", () => this.#refindLine());
    playback.addEventListener("update", () => this.#followVideo());
    playback.video.addEventListener("ended", () => this.loopedSpanId && playback.play());
    const { element } = transcript;
    const stop = () => this.#setFollowing(!this.line);
    for (const name of ["wheel", "touchmove"]) element.addEventListener(name, stop, { passive: true });
    element.addEventListener("keydown", ({ key }) => SCROLLING_KEYS.includes(key) && stop());
    const onScrollbar = ({ target, offsetX }) => target === element && offsetX >= element.clientWidth;
    element.addEventListener("mousedown", (event) => onScrollbar(event) && stop());
  }

  /** The stored length, which a browser may measure a little differently. Without a video, time has no end. */
  get duration() {
    return this.playback.main?.duration || Infinity;
  }

  /** Lines may overlap in time, so a `position` says which is meant. */
  seek(time, position) {
    this.time = clamp(time, 0, this.playback.duration);
    this.playback.seek(this.time);
    this.#show(position ? this.#wordAt(position) : this.#spokenNow());
    this.follow();
  }

  goTo(position) {
    this.seek(timesAt(this.#wordAt(position).word ?? position).start, position);
  }

  /** In a pause between words, the cursor stays on the last word spoken. */
  get cursor() {
    const line = this.line ?? this.contents.lines[0];
    const lastSaid = line && words(line).findLast((word) => word.start <= this.time);
    return this.word ?? lastSaid ?? (line && { line, offset: 0 });
  }

  step(forward, tokenize) {
    const { lines } = this.contents;
    const here = tokenAfter(lines, this.cursor, tokenize);
    const next = forward ? tokenAfter(lines, endOf(here), tokenize) : tokenBefore(lines, here, tokenize);
    const target = this.line ? (next ?? here) : here;
    if (target) this.goTo(target);
  }

  follow() {
    this.#setFollowing(true);
    if (this.line) this.transcript.reveal(this.line);
  }

  #setFollowing(following) {
    if (following === this.following) return;
    this.following = following;
    this.dispatchEvent(new Event("follow"));
  }

  #followVideo() {
    const { time, paused, video } = this.playback;
    if (Math.abs(time - this.time) <= SEEK_TOLERANCE) return;
    const before = this.line;
    this.time = time;
    this.#show(this.#spokenNow());
    // Text must not move from under a selection or a correction.
    const busy = !getSelection().isCollapsed || document.activeElement.matches("textarea");
    if (this.line && this.line !== before && this.following && !busy) this.transcript.reveal(this.line, 0.2);
    const jump = paused || video.seeking ? undefined : this.#jumpTarget();
    if (jump !== undefined) this.playback.seek(jump);
  }

  #jumpTarget() {
    const loop = this.contents.span(this.loopedSpanId)?.extent;
    if (loop) return this.time >= loop.end ? loop.start : undefined;
    if (!this.skipsSilence) return undefined;
    const next = this.contents.lines[(this.line?.index ?? -1) + 1];
    const spokenUntil = this.line ? Math.max(this.line.end, this.contents.lines[this.line.index - 1]?.end ?? 0) : 0;
    const silent = this.time > spokenUntil + SPEECH_MARGIN && next?.start - this.time > MIN_SILENCE_SECONDS;
    return silent ? next.start - SPEECH_MARGIN : undefined;
  }

  #spokenNow() {
    const { lines } = this.contents;
    const line = lines[lastAtOrBefore(lines, "start", this.time + SEEK_TOLERANCE)];
    const word = line && words(line).findLast((each) => each.start <= this.time + SEEK_TOLERANCE);
    return { line, word: this.time <= word?.end + WORD_HOLD_SECONDS ? word : undefined };
  }

  #wordAt({ line, offset }) {
    return { line, word: words(line).findLast((word) => word.offset <= offset) };
  }

  #refindLine() {
    const line = this.contents.line(this.line?.id);
    if (this.line && line !== this.line) this.#show(line ? this.#wordAt({ ...this.cursor, line }) : this.#spokenNow());
  }

  #show({ line, word }) {
    const before = this.line;
    if (word !== this.word) setCssHighlight("spoken", word ? [this.transcript.range(rangeOf(word))] : [], 3);
    Object.assign(this, { line, word });
    if (line !== before) {
      if (before) this.transcript.row(before)?.classList.remove("current");
      if (line) this.transcript.row(line).classList.add("current");
      this.dispatchEvent(new Event("line"));
    }
    this.dispatchEvent(new Event("time"));
  }
}
