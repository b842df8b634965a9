// @ts-nocheck
// What the strip shows of the recording itself. Any of it may be missing.

const PEAKS_PER_SECOND = 20;
const SPRITE = { count: 200, columns: 20, width: 160, height: 90 };
const MAX_TURN_GAP_SECONDS = 2;
const SPEAKER_HUES = [2, 6, 3, 7, 5, 4, 1];

export class Waveform {
  static async load(url) {
    const response = await fetch(url);
    return response.ok ? new Waveform(new Uint8Array(await response.arrayBuffer())) : undefined;
  }

  // With running sums, a column costs the same at any zoom.
  constructor(peaks) {
    this.sums = new Uint32Array(peaks.length + 1);
    let squares = 0;
    for (let index = 0; index < peaks.length; index++) {
      this.sums[index + 1] = this.sums[index] + peaks[index];
      squares += peaks[index] ** 2;
    }
    // Relative to the recording's own level, so that a quiet one is as legible as a loud one.
    this.fullScale = Math.max(8, 2 * Math.sqrt(squares / (peaks.length || 1)));
  }

  /** From 0 to 1. */
  level(start, end) {
    const first = Math.floor(start * PEAKS_PER_SECOND);
    const stop = Math.min(this.sums.length - 1, Math.max(first + 1, Math.floor(end * PEAKS_PER_SECOND)));
    return stop > first ? Math.min(1, (this.sums[stop] - this.sums[first]) / (stop - first) / this.fullScale) : 0;
  }
}

export class Thumbnails {
  aspect = SPRITE.width / SPRITE.height;

  static async load(url) {
    const response = await fetch(`${url}/thumbnails`);
    return response.ok ? new Thumbnails(await createImageBitmap(await response.blob())) : undefined;
  }

  constructor(sprite) {
    this.sprite = sprite;
  }

  draw(context, fraction, ...box) {
    const { count, columns, width, height } = SPRITE;
    const number = Math.min(count - 1, Math.round(fraction * count));
    const [x, y] = [(number % columns) * width, Math.floor(number / columns) * height];
    context.drawImage(this.sprite, x, y, width, height, ...box);
  }
}

/** Each speaker's unbroken turns, as bars in order. */
export function speakerTurns(lines) {
  const [turns, hues] = [[], new Map()];
  for (const { start, end, speaker } of lines) {
    const [last, text] = [turns.at(-1), speaker ?? ""];
    if (!hues.has(text)) hues.set(text, SPEAKER_HUES[hues.size % SPEAKER_HUES.length]);
    if (last?.text === text && start >= last.start && start - last.end < MAX_TURN_GAP_SECONDS)
      last.end = Math.max(last.end, end);
    else turns.push({ start, end, text, hue: hues.get(text) });
  }
  return turns.sort((a, b) => a.start - b.start);
}
