import { setCssHighlight } from "../ui.js";
import { toCodePoints } from "./text.js";

/**
 * @import { SuggestionControls } from "./suggestion-controls.js"
 * @import { TextRange } from "./types.js"
 * @typedef {TextRange["from"]["line"]} Line
 */

/**
 * Marks the suggestions near the view, and names their labels in the margin.
 * @param {SuggestionControls} controls
 * @param {any} transcript
 */
export function markSuggestions(controls, transcript) {
  /** @type {HTMLElement[]} */
  let margins = [];

  function paint() {
    const { shown, chosen } = controls;
    /** @type {Line[]} */
    const lines = shown.length ? transcript.nearLines : [];
    const [top, bottom] = [lines[0]?.index, lines[lines.length - 1]?.index];
    /** @type {Record<string, StaticRange[]>} */
    const ranges = { suggested: [], "suggestion-chosen": [] };
    /** @type {Map<Line, string[]>} */
    const labels = new Map();
    for (const suggestion of shown) {
      if (!suggestion.textRange) continue;
      const { from, to } = suggestion.textRange;
      if (!(from.line.index <= bottom && top <= to.line.index)) continue;
      for (const line of lines.filter(({ index }) => from.line.index <= index && index <= to.line.index)) {
        const end = { line, offset: toCodePoints(line.text) };
        const part = { from: line === from.line ? from : { line, offset: 0 }, to: line === to.line ? to : end };
        ranges[suggestion === chosen ? "suggestion-chosen" : "suggested"].push(transcript.range(part));
        if (line === from.line) labels.set(line, [...(labels.get(line) ?? []), ...suggestion.labels]);
      }
    }
    for (const [name, each] of Object.entries(ranges)) setCssHighlight(name, each, -1);
    nameInMargins(labels);
  }

  /** @param {Map<Line, string[]>} labels */
  function nameInMargins(labels) {
    const before = margins;
    margins = [...labels].map(([line, names]) => {
      const margin = transcript.row(line).querySelector(".tags");
      const text = [...new Set(names)].map((name) => `${name}?`).join(" ");
      if (margin.dataset.suggested !== text) margin.dataset.suggested = text;
      return margin;
    });
    for (const margin of before) if (!margins.includes(margin)) delete margin.dataset.suggested;
  }

  // One key press changes the choice and the spans several times.
  let isScheduled = false;
  function paintSoon() {
    if (isScheduled) return;
    isScheduled = true;
    queueMicrotask(() => {
      isScheduled = false;
      paint();
    });
  }

  controls.addEventListener("change", paintSoon);
  transcript.addEventListener("view", paintSoon);
}
