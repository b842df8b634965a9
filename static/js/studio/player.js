import { lastAtOrBefore } from "../time.js";
import { mark } from "./marks.js";
import { timesAt, words } from "./pieces.js";
import { endOf, over, pieceAfter, pieceBefore } from "./stretches.js";

const SEEK_ERROR = 0.002; // a browser may report a time just short of the one it was told to seek
const WORD_LINGERS = 0.3;
const SHORTEST_SILENCE = 2;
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
  /** The id of the span that plays round and round. */
  looped;
  #frame;

  constructor(video, transcript) {
    super();
    Object.assign(this, { video, transcript, contents: transcript.contents });
    this.contents.addEventListener("lines", () => this.#relocate());
    video?.addEventListener("play", () => this.#tick());
    video?.addEventListener("timeupdate", () => this.#hear());
    video?.addEventListener("ended", () => this.looped && video.play());
    const { element } = transcript;
    const stop = () => this.#setFollowing(!this.line);
    for (const name of ["wheel", "touchmove"]) element.addEventListener(name, stop, { passive: true });
    element.addEventListener("keydown", ({ key }) => SCROLLING_KEYS.includes(key) && stop());
    element.addEventListener(
      "mousedown",
      ({ target, offsetX }) => target === element && offsetX >= element.clientWidth && stop(),
    );
  }

  /** Lines may overlap in time, so a `place` says which is meant. */
  seek(time, place) {
    this.time = Math.min(Math.max(0, time), this.video?.duration || Infinity);
    if (this.video) this.video.currentTime = this.time;
    this.#show(place ? this.#wordAt(place) : this.#spoken());
    this.follow();
  }

  goTo(place) {
    this.seek(timesAt(this.#wordAt(place).word ?? place).start, place);
  }

  /** Where the cursor is, even in a pause between words. */
  get place() {
    const line = this.line ?? this.contents.lines[0];
    const lastSaid = line && words(line).findLast((word) => word.start <= this.time);
    return this.word ?? lastSaid ?? (line && { line, offset: 0 });
  }

  /** Go to the next or the previous word or line. */
  step(forward, cutter) {
    const { lines } = this.contents;
    const here = pieceAfter(lines, this.place, cutter);
    const next = forward ? pieceAfter(lines, endOf(here), cutter) : pieceBefore(lines, here, cutter);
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

  #tick() {
    cancelAnimationFrame(this.#frame);
    this.#hear();
    if (!this.video.paused) this.#frame = requestAnimationFrame(() => this.#tick());
  }

  #hear() {
    const { currentTime, paused, seeking } = this.video;
    if (Math.abs(currentTime - this.time) <= SEEK_ERROR) return;
    const before = this.line;
    this.time = currentTime;
    this.#show(this.#spoken());
    // Text must not move from under a selection or a correction.
    const busy = !getSelection().isCollapsed || document.activeElement.matches("textarea");
    if (this.line && this.line !== before && this.following && !busy) this.transcript.reveal(this.line, 0.2);
    const leap = paused || seeking ? undefined : this.#leap();
    if (leap !== undefined) this.video.currentTime = leap;
  }

  #leap() {
    const loop = this.contents.span(this.looped)?.extent;
    if (loop) return this.time >= loop.end ? loop.start : undefined;
    if (!this.skipsSilence) return undefined;
    const next = this.contents.lines[(this.line?.index ?? -1) + 1];
    const spokenUntil = this.line ? Math.max(this.line.end, this.contents.lines[this.line.index - 1]?.end ?? 0) : 0;
    const silent = this.time > spokenUntil + SPEECH_MARGIN && next?.start - this.time > SHORTEST_SILENCE;
    return silent ? next.start - SPEECH_MARGIN : undefined;
  }

  #spoken() {
    const { lines } = this.contents;
    const line = lines[lastAtOrBefore(lines, "start", this.time + SEEK_ERROR)];
    const word = line && words(line).findLast((each) => each.start <= this.time + SEEK_ERROR);
    return { line, word: this.time <= word?.end + WORD_LINGERS ? word : undefined };
  }

  #wordAt({ line, offset }) {
    return { line, word: words(line).findLast((word) => word.offset <= offset) };
  }

  #relocate() {
    const line = this.contents.line(this.line?.id);
    if (this.line && line !== this.line) this.#show(line ? this.#wordAt({ ...this.place, line }) : this.#spoken());
  }

  #show({ line, word }) {
    const before = this.line;
    if (word !== this.word) mark("spoken", word ? [this.transcript.range(over(word))] : [], 3);
    Object.assign(this, { line, word });
    if (line !== before) {
      if (before) this.transcript.row(before)?.classList.remove("current");
      if (line) this.transcript.row(line).classList.add("current");
      this.dispatchEvent(new Event("line"));
    }
    this.dispatchEvent(new Event("time"));
  }
}
