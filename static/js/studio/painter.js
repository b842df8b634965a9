import { mark } from "./marks.js";
import { compare } from "./stretches.js";
import { toPoints } from "./text.js";

const LANES = 4;
const HUES = 7;

/** Underlines the spans near the view, one lane for each label that overlaps, and names them in the margin. */
export function paintSpans(transcript, labelling) {
  const { contents, scheme } = labelling;
  const names = Array.from({ length: HUES * LANES }, (_, n) => `span-${(n % HUES) + 1}-${Math.floor(n / HUES)}`);
  adoptStyles(names);

  function paint() {
    const lines = transcript.nearLines;
    const shown = lines.length ? spansOn(lines[0].index, lines.at(-1).index) : [];
    const ranges = new Map([...names, "chosen"].map((name) => [name, []]));
    const laneEnds = [];
    for (const { span, from, to } of shown) {
      const parts = lines
        .filter((line) => from.line.index <= line.index && line.index <= to.line.index)
        .map((line) => {
          const [offset, stop] = [
            line === from.line ? from.offset : 0,
            line === to.line ? to.offset : toPoints(line.text),
          ];
          return transcript.range({ from: { line, offset }, to: { line, offset: stop } });
        });
      for (const label of span.labels) {
        const free = laneEnds.findIndex((end) => compare(end, from) <= 0);
        const lane = free < 0 ? laneEnds.length : free;
        laneEnds[lane] = to;
        ranges.get(`span-${scheme.hue(label)}-${lane % LANES}`).push(...parts);
      }
      if (span === labelling.chosen) ranges.get("chosen").push(...parts);
    }
    for (const [name, each] of ranges) mark(name, each, Number(name === "chosen"));
    const starting = Map.groupBy(shown, ({ from }) => from.line);
    for (const line of lines) tag(line, starting.get(line) ?? []);
  }

  function spansOn(first, last) {
    const found = [];
    for (const span of contents.spans) {
      const { range } = span.extent;
      if (contents.line(range?.start_line_id)?.index <= last && contents.line(range.end_line_id)?.index >= first) {
        found.push({ span, ...contents.stretchOf(span.extent) });
      }
    }
    return found.sort((a, b) => compare(a.from, b.from) || compare(b.to, a.to));
  }

  function tag(line, starting) {
    const tags = transcript.row(line).querySelector(".tags");
    const labels = [...new Set(starting.flatMap(({ span }) => span.labels))];
    if (tags.textContent !== labels.join("")) tags.replaceChildren(...scheme.chips(labels));
  }

  transcript.addEventListener("view", paint);
  labelling.addEventListener("change", paint);
}

function adoptStyles(names) {
  const rules = names.map((name) => {
    const [, hue, lane] = name.split("-");
    return `.line p::highlight(${name}) {
      background-color: color-mix(in srgb, var(--hue-${hue}) 13%, transparent);
      text-decoration: underline 2px var(--hue-${hue});
      text-underline-offset: ${5 + 3 * lane}px;
    }`;
  });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(rules.join("\n"));
  document.adoptedStyleSheets.push(sheet);
}
