// Arithmetic on how a track lies on the recording's clock. Nothing here touches the page.

import { parseTime } from "../time.js";

/**
 * @typedef {{ offset: number, drift: number }} Placement
 * @typedef {{ main: number, track: number }} Moment One event, on the recording's clock and on the track's.
 */

const MIN_SECONDS_APART = 60;
const MAX_DRIFT = 0.002;

/** @param {string} text Seconds or a time such as `1:02.5`, perhaps with a sign. */
export function parseOffset(text) {
  const seconds = parseTime(text.replace(/^\s*[-−+]/, ""));
  if (Number.isNaN(seconds)) throw new Error(`“${text}” is not an offset. Type seconds, such as 12.5 or -3.`);
  return /^\s*[-−]/.test(text) ? -seconds : seconds;
}

/**
 * @param {Moment} moment
 * @param {number} drift
 * @returns {Placement}
 */
export const fromMoment = ({ main, track }, drift) => ({ offset: main - track * (1 + drift), drift });

/**
 * @param {Moment} first
 * @param {Moment} second
 * @returns {Placement}
 */
export function fromTwoMoments(first, second) {
  const apart = second.track - first.track;
  if (Math.abs(apart) < MIN_SECONDS_APART)
    throw new Error("The two moments must be at least a minute apart. Take one near each end.");
  const drift = (second.main - first.main) / apart - 1;
  if (Math.abs(drift) > MAX_DRIFT)
    throw new Error("No clock drifts that much, so one of the two moments is not the same event on both sides.");
  return fromMoment(first, drift);
}
