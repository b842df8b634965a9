import assert from "node:assert/strict";
import { test } from "node:test";
import {
  optionFromLabel,
  optionLabel,
  parsePeriod,
  parseStartTime,
  periodOptionAt,
  periodsOf,
} from "../../static/js/review/periods.js";
import { Bars } from "../../static/js/strip/bars.js";
import { Viewport } from "../../static/js/strip/viewport.js";
import { formatTime, lastAtOrBefore, parseTime } from "../../static/js/time.js";

test("whole seconds are rounded down, and hours appear only when there are some", () => {
  assert.deepEqual(
    [0, 59.9, 754, 3723].map((seconds) => formatTime(seconds)),
    ["0:00", "0:59", "12:34", "1:02:03"],
  );
});

test("a rounded decimal carries into the minutes", () => {
  assert.deepEqual([formatTime(123.5, 1), formatTime(59.96, 1)], ["2:03.5", "1:00.0"]);
});

test("clock times and seconds are read, with a decimal point or comma", () => {
  assert.deepEqual(["1:02:03.5", "2:03", "7,5"].map(parseTime), [3723.5, 123, 7.5]);
  for (const text of ["", "-1", "1:2:3:4", "soon"]) assert.equal(parseTime(text), Number.NaN);
});

test("a period needs its unit, and may use any dash", () => {
  assert.deepEqual(parsePeriod(" 140 – 170.5 s"), { start: 140, end: 170.5 });
  assert.deepEqual(["140-170", "spin 10s-20s", null].map(parsePeriod), [undefined, undefined, undefined]);
});

test("a timed option is shown on the clock, and read back exactly", () => {
  const options = ["140s-170s", "3599.25s-3629s", "Stir for 10s-20s"];
  const labels = ["2:20 – 2:50", "59:59.25 – 1:00:29.00", "Stir for 10s-20s"];
  assert.deepEqual(options.map(optionLabel), labels);
  assert.deepEqual(labels.map(optionFromLabel), options);
});

test("options are periods only if all of them are", () => {
  assert.equal(periodsOf(["0s-5s", "5s-10s"]).length, 2);
  assert.equal(periodsOf(["0s-5s", "Never"]), undefined);
});

test("a start can be typed as a clock time, as seconds or as a period", () => {
  assert.deepEqual(["1:02:03", "12:30", "750s", "40s-70s", "soon"].map(parseStartTime), [
    3723,
    750,
    750,
    40,
    undefined,
  ]);
});

test("a moved option keeps its width, and stays inside the recording", () => {
  const moved = [41.6, -5, 99].map((time) => periodOptionAt(time, { start: 0, end: 30 }, 100.5));
  assert.deepEqual(moved, ["42s-72s", "0s-30s", "70s-100s"]);
});

test("the last item at or before a time is found, among equals too", () => {
  const items = [1, 5, 5, 9].map((start) => ({ start }));
  assert.deepEqual(
    [0, 1, 5, 8, 99].map((time) => lastAtOrBefore(items, "start", time)),
    [-1, 0, 2, 2, 3],
  );
});

test("a long bar is found behind short ones that have ended", () => {
  const all = ["0-100", "1-2", "3-4", "40-50", "60-70", "80-90"].map((text) => parsePeriod(`${text}s`));
  assert.deepEqual(new Bars(all).within(50, 60), [all[0], all[3], all[4]]);
});

test("zooming keeps a time at its place on the screen, and panning stops at the end", () => {
  const viewport = Object.assign(new Viewport(() => {}), { duration: 1000, width: 600 });
  viewport.zoom(2, 100);
  assert.deepEqual([viewport.x(100), viewport.length], [200, 150]);
  viewport.moveTo(5000);
  assert.equal(viewport.end, 1000);
});
