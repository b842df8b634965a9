import "./browser.js";
import { Contents } from "../../static/js/studio/contents.js";
import { correctionsBetween, rewritten } from "../../static/js/studio/corrections.js";
import { extentOf } from "../../static/js/studio/text-ranges.js";

/** Lines "L0", "L1" and so on, which start 100 s apart. Each word takes a second. */
export function linesOf(...texts) {
  return texts.map((text, index) => {
    const start = 100 * index;
    const words = [...text.matchAll(/\S+/g)].map((match, number) => {
      const offset = [...text.slice(0, match.index)].length;
      return [offset, offset + [...match[0]].length, start + number, start + number + 1];
    });
    return { id: `L${index}`, index, text, speaker: "Ada", start, end: start + words.length, words };
  });
}

/** The lines and spans of a transcript in which spans "S0", "S1" and so on are written [in brackets]. */
export function storedOf(...marked) {
  const lines = linesOf(...marked.map((text) => text.replace(/[[\]]/g, "")));
  const brackets = marked.flatMap((text, index) =>
    [...text.matchAll(/[[\]]/g)].map((match, number) => {
      return { line: lines[index], offset: [...text.slice(0, match.index)].length - number };
    }),
  );
  const spans = Array.from({ length: brackets.length / 2 }, (_, number) => {
    return spanOf(`S${number}`, extentOf(lines, { from: brackets[2 * number], to: brackets[2 * number + 1] }));
  });
  return { lines, spans };
}

export function spanOf(id, extent, fields = {}) {
  return {
    id,
    extent,
    labels: ["GOAL"],
    note: "",
    deleted: false,
    reference: [],
    passage_id: null,
    version: "v1",
    ...fields,
  };
}

export function contentsOf(...marked) {
  const contents = new Contents();
  contents.load(storedOf(...marked));
  return contents;
}

/** The inverse of `storedOf`. */
export function markedText(contents) {
  const texts = contents.lines.map((line) => [...line.text]);
  for (const { extent } of contents.spans) {
    const { from, to } = contents.textRangeOf(extent) ?? {};
    if (!from) continue;
    texts[from.line.index][from.offset] = `[${texts[from.line.index][from.offset]}`;
    texts[to.line.index][to.offset - 1] += "]";
  }
  return texts.map((characters) => characters.join(""));
}

/** The edit that puts `texts` in the place of the lines at `indexes`. */
export function correcting(contents, indexes, ...texts) {
  const lines = indexes.map((index) => contents.lines[index]);
  return { corrections: correctionsBetween(contents.lines, rewritten(contents.lines, lines, texts)) };
}

/** A copy of all that is shown. Versions are left out, since undoing makes a new one. */
export function snapshot({ lines, spans }) {
  const shown = spans.map(({ version: _, ...span }) => span).sort((a, b) => a.id.localeCompare(b.id));
  return structuredClone({ lines, spans: shown });
}

/** Returns a function that gives whole numbers below its argument, the same ones for the same seed. */
export function seeded(seed) {
  let state = seed * 7919;
  return (below) => {
    state = (state * 48271) % 2147483647;
    return state % below;
  };
}
