// @ts-nocheck
// Options that are times, such as "140s-170s". Nothing here touches the page.

import { clamp, formatPeriod, parseTime } from "../time.js";

const PERIOD = /^\s*(\d+(?:\.\d+)?)\s*s?\s*[-–—]\s*(\d+(?:\.\d+)?)\s*s\s*$/i;
const TIME = /^\s*(?:(?:(\d+):)?(\d+):)?(\d+)\s*s?\s*$/;

export function parsePeriod(text) {
  const match = PERIOD.exec(text ?? "");
  return match ? { start: Number(match[1]), end: Number(match[2]) } : undefined;
}

export function periodsOf(options) {
  const periods = options.map(parsePeriod);
  return periods.every(Boolean) ? periods : undefined;
}

export const periodLabel = ({ start, end }) => formatPeriod(start, end);

/** An option as its field shows it: "140s-170s" is "2:20 – 2:50". */
export function optionLabel(option) {
  const period = parsePeriod(option);
  if (!period) return option;
  const decimals = [period.start, period.end].map((time) => String(time).split(".")[1]?.length ?? 0);
  return formatPeriod(period.start, period.end, Math.max(...decimals));
}

/** The inverse of `optionLabel`. Text that is no period stays as it is. */
export function optionFromLabel(label) {
  const times = label.split(/[-–—]/).map(parseTime);
  if (times.length !== 2 || times.some(Number.isNaN)) return label;
  return times.map((time) => `${Number(time.toFixed(3))}s`).join("-");
}

export const clipPeriod = (clip) => (clip ? { start: clip[0], end: clip[1] } : undefined);

export const clipLabel = (clip) => periodLabel(clipPeriod(clip));

/** What an option plays: its own time or, in a contrast set, the clip that it is right for. */
export function periodAt({ options, members }, index) {
  return members ? clipPeriod(members[index]?.clip) : periodsOf(options)?.[index];
}

/** An option that starts on the whole second nearest to `time`, and stays inside the recording. */
export function periodOptionAt(time, sameWidthAs, duration) {
  const width = Number((sameWidthAs.end - sameWidthAs.start).toFixed(3));
  const start = clamp(Math.round(time), 0, Math.floor((duration || Infinity) - width));
  return `${start}s-${start + width}s`;
}

/** The seconds in "12:30" or "750", or where a period such as "9:00-9:30" starts. */
export function parseStartTime(text) {
  const times = text.split(/[-–—]/).map((each) => TIME.exec(each));
  const parts = times.length <= 2 && times.every(Boolean) && times[0].slice(1);
  return parts ? parts.reduce((sum, part) => sum * 60 + Number(part ?? 0), 0) : parsePeriod(text)?.start;
}

/** Whether a model is shown black at this time. Only a card whose key is hidden has such stretches. */
export const isBlanked = ({ blanked = [] }, time) => blanked.some(({ start, end }) => start <= time && time < end);
