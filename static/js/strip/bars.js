// @ts-nocheck
/** Time intervals, sorted by start, that may overlap. */
export class Bars {
  #maxEnds;

  constructor(all = []) {
    this.all = all;
  }

  /** The bars that overlap or touch the interval. */
  within(start, end) {
    const [all, found] = [this.all, []];
    for (let index = this.#firstEndingFrom(start); index < all.length && all[index].start <= end; index++) {
      if (all[index].end >= start) found.push(all[index]);
    }
    return found;
  }

  #firstEndingFrom(time) {
    if (!this.#maxEnds) {
      this.#maxEnds = new Float64Array(this.all.length);
      let furthest = 0;
      for (let index = 0; index < this.all.length; index++) {
        furthest = Math.max(furthest, this.all[index].end);
        this.#maxEnds[index] = furthest;
      }
    }
    let [low, high] = [0, this.all.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#maxEnds[middle] < time) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

/** Fill the pixel columns that the bars cover, so that thousands of them cost no more than the width. */
export function fillRuns(context, bars, origin, scale, top, height) {
  let [left, right] = [0, 0];
  for (const bar of bars) {
    const x = Math.floor((bar.start - origin) * scale);
    if (x > right) {
      if (right > left) context.fillRect(left, top, right - left, height);
      left = x;
    }
    right = Math.max(right, x + 1, Math.round((bar.end - origin) * scale));
  }
  context.fillRect(left, top, right - left, height);
}
