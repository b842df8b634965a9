// @ts-nocheck
import { byId, formatCount, formatNumber, setCssHighlight, toast } from "../ui.js";
import { correctionsBetween, rewritten } from "./corrections.js";
import { normalise, toUtf16 } from "./text.js";
import { comparePositions, rangeOf } from "./text-ranges.js";
import { makeToken } from "./tokens.js";

const LETTER = String.raw`[\p{L}\p{N}\p{M}]`;

/** Finds and replaces within lines, ignoring case. Returns its key bindings. */
export function setUpSearch(lineEditor) {
  const { contents, history, player, selection, transcript } = lineEditor;
  const [bar, query, replacement, wholeWords] = ["search", "query", "replacement", "whole-words"].map(byId);
  let [pattern, matches, current] = [undefined, [], undefined];

  function find() {
    const text = bar.hidden ? "" : normalise(query.value).replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
    pattern = text && new RegExp(wholeWords.checked ? `(?<!${LETTER})${text}(?!${LETTER})` : text, "giu");
    const matchesIn = (line) =>
      [...line.text.matchAll(pattern)].map((m) => makeToken(line, m.index, m.index + m[0].length));
    matches = pattern ? contents.lines.flatMap(matchesIn) : [];
    current = current && matches.find((match) => comparePositions(match, current) >= 0);
    paint();
  }

  function paint() {
    const near = new Set(transcript.nearLines);
    const ranges = (some) => some.map((match) => transcript.range(rangeOf(match)));
    setCssHighlight("match", ranges(matches.filter((match) => near.has(match.line))), 2);
    setCssHighlight("current-match", ranges(current ? [current] : []), 4);
    const count = formatNumber(matches.length);
    const found = current ? `${matches.indexOf(current) + 1} of ${count}` : `${count} found`;
    byId("match-count").textContent = pattern ? found : "";
  }

  function goToMatch(match) {
    current = match;
    if (match) player.goTo(match);
    paint();
  }

  function step(forward) {
    goToMatch(matches.at((matches.indexOf(current) + (forward ? 1 : current ? -1 : 0)) % matches.length));
  }

  function onQueryChange() {
    const from = player.cursor;
    find();
    goToMatch(matches.find((match) => comparePositions(match, from) >= 0) ?? matches[0]);
  }

  function replaceOne() {
    if (!current || !lineEditor.checkEditable()) return;
    const { line, offset, stop } = current;
    const head = line.text.slice(0, toUtf16(line.text, offset)) + replacement.value;
    current = { line, offset: [...head].length };
    const text = head + line.text.slice(toUtf16(line.text, stop));
    const corrections = correctionsBetween(contents.lines, rewritten(contents.lines, [line], [text]));
    history.do({ corrections }, "the replacement");
    goToMatch(current);
  }

  function replaceAll() {
    if (!matches.length || !lineEditor.checkEditable()) return;
    const count = formatCount(matches.length, "time");
    const lines = [...new Set(matches.map((match) => match.line))];
    const replaced = (line) => line.text.replace(pattern, () => replacement.value);
    const result = lines.reduce((all, line) => rewritten(all, [line], [replaced(line)]), contents.lines);
    const corrections = correctionsBetween(contents.lines, result);
    if (history.do({ corrections }, "the replacement")) toast(`Replaced ${count}.`);
  }

  function open() {
    bar.hidden = false;
    query.focus();
    query.select();
    find();
  }

  /** The match is left selected, ready for a label. */
  function close() {
    const match = current;
    bar.hidden = true;
    find();
    transcript.element.focus();
    if (match) selection.set(rangeOf(match));
  }

  query.addEventListener("input", onQueryChange);
  wholeWords.addEventListener("change", onQueryChange);
  bar.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape") close();
    else if (event.key === "Enter" && event.target === query) step(!event.shiftKey);
    else if (event.key === "Enter" && event.target === replacement) replaceOne();
  });
  const buttons = {
    find: open,
    "next-match": () => step(true),
    "replace-one": replaceOne,
    "replace-all": replaceAll,
    "close-search": close,
  };
  for (const [id, action] of Object.entries(buttons)) byId(id).addEventListener("click", action);
  contents.addEventListener("lines", () => bar.hidden || find());
  transcript.addEventListener("view", () => bar.hidden || paint());
  return { "/": open, "Ctrl+f": open };
}
