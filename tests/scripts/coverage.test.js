import assert from "node:assert/strict";
import { test } from "node:test";
import { uncovered } from "../../static/js/studio/coverage.js";
import { seeded } from "./transcripts.js";

test("a suggestion is taken just when one span covers most of it", () => {
  const lines = [0, 1, 2].map((index) => ({ index, text: "🧪".repeat(19) }));
  const position = (at) => ({ line: lines[Math.floor(at / 20)], offset: at % 20 });
  const shared = (a, b) => Math.min(a.end, b.end) - Math.max(a.start, b.start);
  for (let seed = 1; seed <= 200; seed++) {
    const random = seeded(seed);
    const make = () => {
      const start = random(40);
      const end = start + 1 + random(19);
      const textRange = random(3) ? { from: position(start), to: position(end) } : undefined;
      return { extent: { start, end, textRange }, textRange };
    };
    const [suggestions, spans] = [8, random(6)].map((length) => Array.from({ length }, make));
    const takes = (span, { extent, textRange }) =>
      (span.textRange || !textRange) && 2 * shared(span.extent, extent) > extent.end - extent.start;
    assert.deepEqual(
      uncovered(suggestions, { lines, spans, textRangeOf: ({ textRange }) => textRange }),
      suggestions.filter((each) => !spans.some((span) => takes(span, each))),
    );
  }
});
