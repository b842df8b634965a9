import { spokenAt } from "./timing.js";

/** Keeps the transcript in step with the video, of which there may be none. */
export class Player {
  #spoken = new Highlight();
  #shown = {};
  #frame;

  constructor(video, transcript, followButton) {
    Object.assign(this, { video, transcript, followButton });
    this.#spoken.priority = 2;
    CSS.highlights.set("spoken", this.#spoken);
    if (!video) return;
    video.addEventListener("play", () => this.#tick());
    video.addEventListener("timeupdate", () => this.#show(video.currentTime));
    for (const scrolling of ["wheel", "touchmove"]) {
      transcript.element.addEventListener(scrolling, () => this.#stopFollowing(), { passive: true });
    }
    followButton.addEventListener("click", () => this.follow());
  }

  seek(time) {
    if (this.video) this.video.currentTime = time;
    this.followButton.hidden = true;
    this.#show(time);
  }

  skip(seconds) {
    if (this.video) this.seek(Math.max(0, this.video.currentTime + seconds));
  }

  toggle() {
    if (this.video?.paused) this.video.play();
    else this.video?.pause();
  }

  follow() {
    this.followButton.hidden = true;
    this.#shown.line?.element.scrollIntoView({ block: "center" });
  }

  #stopFollowing() {
    this.followButton.hidden = !this.#shown.line;
  }

  #tick() {
    cancelAnimationFrame(this.#frame);
    this.#show(this.video.currentTime);
    if (!this.video.paused) this.#frame = requestAnimationFrame(() => this.#tick());
  }

  #show(time) {
    const before = this.#shown;
    this.#shown = spokenAt(this.transcript.lines, time);
    const { line, word } = this.#shown;
    if (word !== before.word) {
      this.#spoken.clear();
      if (word) this.#spoken.add(this.transcript.piece(line, word.offset, word.stop));
    }
    if (line !== before.line) {
      before.line?.element.classList.remove("current");
      line?.element.classList.add("current");
      // Text must not move from under a selection that is being made.
      if (line && this.followButton.hidden && getSelection().isCollapsed && !this.#inView(line)) this.follow();
    }
  }

  #inView({ element }) {
    const [line, view] = [element, this.transcript.element].map((each) => each.getBoundingClientRect());
    return line.top >= view.top && line.top < view.bottom - (this.video?.paused ? 0 : view.height / 4);
  }
}
