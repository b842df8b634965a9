// @ts-nocheck
/** The present moment: the video's if there is one, and otherwise wherever it was last put. */
export class Playhead {
  #time = 0;
  #frame;

  constructor(video, onMove) {
    Object.assign(this, { video, onMove });
    for (const event of ["play", "timeupdate", "seeking"]) video?.addEventListener(event, () => this.#tick());
  }

  get time() {
    return this.video?.currentTime ?? this.#time;
  }

  seek(time) {
    this.#time = Math.max(0, time);
    if (this.video) this.video.currentTime = this.#time;
    this.onMove(this.time);
  }

  toggle() {
    // Pausing before playback has begun rejects the promise, which is harmless.
    if (this.video?.paused) this.video.play().catch(() => {});
    else this.video?.pause();
  }

  #tick() {
    cancelAnimationFrame(this.#frame);
    this.onMove(this.time);
    if (!this.video.paused) this.#frame = requestAnimationFrame(() => this.#tick());
  }
}
