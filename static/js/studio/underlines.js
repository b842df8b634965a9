// @ts-nocheck
import { setCssHighlight } from "../ui.js";
import { toCodePoints } from "./text.js";

const LANES = 4;

/** Underlines the spans near the view, a lane for each label that overlaps, and names them in the margin. */
export function underlineSpans(transcript, labelling) {
  const { contents, scheme } = labelling;
  const names = new Set();

  function paint() {
    const ranges = new Map([...names].map((name) => [name, []]));
    const add = (range, hue, lane) => {
      const name = lane === undefined ? `chosen-${hue}` : `span-${hue}-${lane}`;
      if (!names.has(name)) {
        addStyle(name, hue, lane);
        names.add(name);
        ranges.set(name, []);
      }
      ranges.get(name).push(range);
    };
    for (const [line, parts] of spanPartsByLine(transcript.nearLines)) {
      const laneEnds = [];
      for (const { span, offset, stop } of parts.sort((a, b) => a.offset - b.offset || b.stop - a.stop)) {
        const range = transcript.range({ from: { line, offset }, to: { line, offset: stop } });
        for (const label of span.labels) {
          const free = laneEnds.findIndex((end) => end <= offset);
          const lane = free < 0 ? laneEnds.length : free;
          laneEnds[lane] = stop;
          add(range, scheme.hue(label), lane % LANES);
        }
        if (span === labelling.chosen) add(range, scheme.hue(span.labels[0]));
      }
      showLabelChips(line, parts);
    }
    for (const [name, each] of ranges) setCssHighlight(name, each, name.startsWith("chosen") ? -1 : 0);
  }

  function spanPartsByLine(lines) {
    const parts = new Map(lines.map((line) => [line, []]));
    const [top, bottom] = [lines[0]?.index, lines.at(-1)?.index];
    for (const span of contents.spans) {
      const { range } = span.extent;
      const first = contents.line(range?.start_line_id);
      const last = first?.index <= bottom && contents.line(range.end_line_id);
      if (!last || last.index < top) continue;
      for (const line of contents.lines.slice(Math.max(first.index, top), Math.min(last.index, bottom) + 1)) {
        const offset = line === first ? range.start_offset : 0;
        parts.get(line)?.push({ span, offset, stop: line === last ? range.end_offset : toCodePoints(line.text) });
      }
    }
    return parts;
  }

  function showLabelChips(line, parts) {
    const tags = transcript.row(line).querySelector(".tags");
    const starting = parts.filter(({ span }) => span.extent.range.start_line_id === line.id);
    const labels = [...new Set(starting.flatMap(({ span }) => span.labels))];
    if (tags.textContent !== labels.join("")) tags.replaceChildren(...scheme.chips(labels));
  }

  transcript.addEventListener("view", paint);
  labelling.addEventListener("change", paint);
}

const styleSheet = new CSSStyleSheet();
document.adoptedStyleSheets.push(styleSheet);

/** Each hue and lane needs its own rule. Every rule slows every line, so each is added only when first used. */
function addStyle(name, hue, lane) {
  const tint = (share) => `background-color: color-mix(in srgb, var(--hue-${hue}) ${share}%, transparent);`;
  // Safari before 26.2 ignores a `text-decoration` that has more than the line in it.
  const underline = `text-decoration-line: underline; text-decoration-color: var(--hue-${hue});
    text-decoration-thickness: 2px; text-underline-offset: ${5 + 3 * lane}px;`;
  const style = lane === undefined ? tint(24) : tint(lane ? 6 : 11) + underline;
  styleSheet.insertRule(`.line p::highlight(${name}) { ${style} }`);
}
