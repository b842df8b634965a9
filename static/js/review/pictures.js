// @ts-nocheck
import { Thumbnails } from "../strip/media.js";

const SPRITE_COUNT = 200;

/** Pictures of one recording at a time. Where its thumbnails are too far apart, a video frame is decoded. */
export class OptionPictures {
  thumbnails;
  #recording;
  #decoding;
  #decoder = Object.assign(document.createElement("video"), { muted: true, preload: "metadata" });
  #wanted = new Map(); // times, by canvas

  constructor(onLoad) {
    this.onLoad = onLoad;
    this.#decoder.addEventListener("loadedmetadata", () => this.#decodeNext());
    this.#decoder.addEventListener("seeked", () => this.#decoded());
  }

  async open(recording) {
    if (recording.id === this.#recording?.id) return;
    this.#recording = recording;
    this.thumbnails = undefined;
    this.#wanted.clear();
    this.#decoder.removeAttribute("src");
    if (!recording.pictured) return;
    const thumbnails = await Thumbnails.load(`/recordings/${recording.id}`).catch(() => {});
    if (recording !== this.#recording) return;
    this.thumbnails = thumbnails;
    this.onLoad();
  }

  draw(canvas, { start, end }) {
    const [{ id, duration, pictured, unplayable }, middle] = [this.#recording, (start + end) / 2];
    const drawn = `${id} ${middle} ${Boolean(this.thumbnails)}`;
    if (canvas.dataset.drawn === drawn) return;
    canvas.dataset.drawn = drawn;
    const context = canvas.getContext("2d");
    context.clearRect(0, 0, canvas.width, canvas.height);
    this.thumbnails?.draw(context, middle / duration, 0, 0, canvas.width, canvas.height);
    if (!pictured || unplayable || end - start >= duration / SPRITE_COUNT) return;
    this.#wanted.set(canvas, Math.min(middle, duration));
    if (!this.#decoder.hasAttribute("src")) this.#decoder.src = `/recordings/${id}/media`;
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
