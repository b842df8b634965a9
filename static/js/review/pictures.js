// @ts-nocheck
import { timeIn } from "../pane/follower.js";
import { Thumbnails } from "../strip/media.js";

const SPRITE_COUNT = 200;

/**
 * Pictures of one recording at a time, from the view that models see. A video frame is decoded where the thumbnails
 * are too far apart, or are of another view.
 */
export class OptionPictures {
  thumbnails;
  #recording;
  #track;
  #opened;
  #hasThumbnails;
  #decoding;
  #decoder = Object.assign(document.createElement("video"), { muted: true, preload: "metadata" });
  #wanted = new Map(); // times, by canvas

  constructor(onLoad) {
    this.onLoad = onLoad;
    this.#decoder.addEventListener("loadedmetadata", () => this.#decodeNext());
    this.#decoder.addEventListener("seeked", () => this.#decoded());
  }

  async open(recording, { tracks, modelView }) {
    const track = tracks.find(({ url }) => url === modelView);
    const opened = JSON.stringify([recording.id, track]);
    if (opened === this.#opened) return;
    [this.#recording, this.#track, this.#opened] = [recording, track, opened];
    this.thumbnails = undefined;
    this.#wanted.clear();
    this.#decoder.removeAttribute("src");
    this.#hasThumbnails = recording.pictured && track === tracks[0];
    if (!this.#hasThumbnails) return;
    const thumbnails = await Thumbnails.load(`/recordings/${recording.id}`).catch(() => {});
    if (opened !== this.#opened) return;
    this.thumbnails = thumbnails;
    this.onLoad();
  }

  draw(canvas, { start, end }) {
    const [{ duration }, track, middle] = [this.#recording, this.#track, (start + end) / 2];
    const drawn = `${this.#opened} ${middle} ${Boolean(this.thumbnails)}`;
    if (canvas.dataset.drawn === drawn) return;
    canvas.dataset.drawn = drawn;
    const context = canvas.getContext("2d");
    context.clearRect(0, 0, canvas.width, canvas.height);
    this.thumbnails?.draw(context, middle / duration, 0, 0, canvas.width, canvas.height);
    this.#wanted.delete(canvas);
    if (!track || (this.#hasThumbnails && end - start >= duration / SPRITE_COUNT)) return;
    const time = timeIn(track, Math.min(middle, duration));
    if (time < 0 || time > track.duration) return;
    this.#wanted.set(canvas, time);
    if (!this.#decoder.hasAttribute("src")) this.#decoder.src = track.url;
    else if (this.#decoder.readyState && !this.#decoder.seeking) this.#decodeNext();
  }

  #decodeNext() {
    const [time] = this.#wanted.values();
    if (time !== undefined) this.#decoder.currentTime = this.#decoding = time;
  }

  #decoded() {
    for (const [canvas, time] of this.#wanted) {
      if (time !== this.#decoding) continue;
      canvas.getContext("2d").drawImage(this.#decoder, 0, 0, canvas.width, canvas.height);
      this.#wanted.delete(canvas);
    }
    this.#decodeNext();
  }
}
