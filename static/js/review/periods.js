// Options that are times, such as "140s-170s". Nothing here touches the page.

import { clamp, period } from "../time.js";

const PERIOD = /^\s*(\d+(?:\.\d+)?)\s*s?\s*[-–—]\s*(\d+(?:\.\d+)?)\s*s\s*$/i;
const MOMENT = /^\s*(?:(?:(\d+):)?(\d+):)?(\d+)\s*s?\s*$/;

export function parse(text) {
  const match = PERIOD.exec(text ?? "");
  return match ? { start: Number(match[1]), end: Number(match[2]) } : undefined;
}

/** The options as times, or nothing unless all of them are. */
export function periodsOf(options) {
  const periods = options.map(parse);
  return periods.every(Boolean) ? periods : undefined;
}

export const onTheClock = ({ start, end }) => period(start, end);

/** An option as wide as `like` that starts on the whole second nearest to `time`, inside the recording. */
export function startingAt(time, like, duration) {
  const width = Number((like.end - like.start).toFixed(3));
  const start = clamp(Math.round(time), 0, Math.floor((duration || Infinity) - width));
  return `${start}s-${start + width}s`;
}

/** The seconds in "12:30" or "750", or where a period starts. */
export function momentIn(text) {
  const parts = MOMENT.exec(text)?.slice(1);
  return parts ? parts.reduce((sum, part) => sum * 60 + Number(part ?? 0), 0) : parse(text)?.start;
}
