/**
 * Pairs up the equal items of two lists, keeping their order. Returns the pairs' indexes.
 * @param {string[]} one
 * @param {string[]} other
 * @param {(item: string) => number} weightOf how much it matters that an item is paired
 * @returns {[number, number][]}
 */
export function commonSubsequence(one, other, weightOf = () => 1) {
  const best = Array.from({ length: one.length + 1 }, () => new Uint32Array(other.length + 1));
  for (let i = one.length - 1; i >= 0; i--) {
    for (let j = other.length - 1; j >= 0; j--) {
      best[i][j] =
        one[i] === other[j] ? best[i + 1][j + 1] + weightOf(one[i]) : Math.max(best[i + 1][j], best[i][j + 1]);
    }
  }
  /** @type {[number, number][]} */
  const pairs = [];
  for (let i = 0, j = 0; i < one.length && j < other.length; ) {
    if (one[i] === other[j]) pairs.push([i++, j++]);
    else if (best[i + 1][j] >= best[i][j + 1]) i++;
    else j++;
  }
  return pairs;
}
