// Arithmetic on times. Nothing here touches the page.

// A browser may report a time just short of the one it was told to seek.
const SEEK_ERROR = 0.002;
const WORD_LINGERS = 0.3;

/** The index of the last item whose `key` is at most `value`, or -1. */
export function lastAtOrBefore(items, key, value) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (items[middle][key] <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** The line that was last begun at `time`, and the word being spoken, if there is one. */
export function spokenAt(lines, time) {
  const line = lines[lastAtOrBefore(lines, "start", time + SEEK_ERROR)];
  const word = line?.words[lastAtOrBefore(line.words, "start", time + SEEK_ERROR)];
  return { line, word: word && time <= word.end + WORD_LINGERS ? word : undefined };
}

export function clock(seconds) {
  const whole = Math.floor(seconds);
  const two = (number) => String(number).padStart(2, "0");
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
}
