import { mark } from "./marks.js";
import { toPoints } from "./text.js";

const LANES = 4;
const HUES = [1, 2, 3, 4, 5, 6, 7];

/** Underlines the spans near the view, a lane for each label that overlaps, and names them in the margin. */
export function paintSpans(transcript, labelling) {
  const { contents, scheme } = labelling;
  const names = adoptStyles();

  function paint() {
    const ranges = new Map(names.map((name) => [name, []]));
    for (const [line, parts] of partsOn(transcript.nearLines)) {
      const laneEnds = [];
      for (const { span, offset, stop } of parts.sort((a, b) => a.offset - b.offset || b.stop - a.stop)) {
        const range = transcript.range({ from: { line, offset }, to: { line, offset: stop } });
        for (const label of span.labels) {
          const free = laneEnds.findIndex((end) => end <= offset);
          const lane = free < 0 ? laneEnds.length : free;
          laneEnds[lane] = stop;
          ranges.get(`span-${scheme.hue(label)}-${lane % LANES}`).push(range);
        }
        if (span === labelling.chosen) ranges.get(`chosen-${scheme.hue(span.labels[0])}`).push(range);
      }
      tag(line, parts);
    }
    for (const [name, each] of ranges) mark(name, each, name.startsWith("chosen") ? -1 : 0);
  }

  function partsOn(lines) {
    const parts = new Map(lines.map((line) => [line, []]));
    const [top, bottom] = [lines[0]?.index, lines.at(-1)?.index];
    for (const span of contents.spans) {
      const { range } = span.extent;
      const first = contents.line(range?.start_line_id);
      const last = first?.index <= bottom && contents.line(range.end_line_id);
      if (!last || last.index < top) continue;
      for (const line of contents.lines.slice(Math.max(first.index, top), Math.min(last.index, bottom) + 1)) {
        const offset = line === first ? range.start_offset : 0;
        parts.get(line)?.push({ span, offset, stop: line === last ? range.end_offset : toPoints(line.text) });
      }
    }
    return parts;
  }

  function tag(line, parts) {
    const tags = transcript.row(line).querySelector(".tags");
    const starting = parts.filter(({ span }) => span.extent.range.start_line_id === line.id);
    const labels = [...new Set(starting.flatMap(({ span }) => span.labels))];
    if (tags.textContent !== labels.join("")) tags.replaceChildren(...scheme.chips(labels));
  }

  transcript.addEventListener("view", paint);
  labelling.addEventListener("change", paint);
}

/** A highlight has one style, so each hue needs one for each lane. Return their names. */
function adoptStyles() {
  const styles = new Map();
  for (const hue of HUES) {
    const tint = (share) => `background-color: color-mix(in srgb, var(--hue-${hue}) ${share}%, transparent);`;
    styles.set(`chosen-${hue}`, tint(24));
    for (let lane = 0; lane < LANES; lane++) {
      const underline = `text-decoration: underline 2px var(--hue-${hue}); text-underline-offset: ${5 + 3 * lane}px;`;
      styles.set(`span-${hue}-${lane}`, tint(lane ? 6 : 11) + underline);
    }
  }
  const sheet = new CSSStyleSheet();
  sheet.replaceSync([...styles].map(([name, style]) => `.line p::highlight(${name}) { ${style} }`).join("\n"));
  document.adoptedStyleSheets.push(sheet);
  return [...styles.keys()];
}
