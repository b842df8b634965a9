import { byId, toast } from "../ui.js";
import { mark } from "./marks.js";
import { piece } from "./pieces.js";
import { rewrite } from "./rewriting.js";
import { compare, over } from "./stretches.js";
import { counted, normalise, toUnits } from "./text.js";

const LETTER = String.raw`[\p{L}\p{N}\p{M}]`;

/** Finding and replacing, within lines and whatever the case. Returns its keys. */
export function search(correcting) {
  const { contents, history, player, selection, transcript } = correcting;
  const [bar, query, replacement, whole] = ["search", "query", "replacement", "whole-words"].map(byId);
  let [pattern, matches, current] = [undefined, [], undefined];

  function find() {
    const text = bar.hidden ? "" : normalise(query.value).replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
    pattern = text && new RegExp(whole.checked ? `(?<!${LETTER})${text}(?!${LETTER})` : text, "giu");
    const within = (line) => [...line.text.matchAll(pattern)].map((m) => piece(line, m.index, m.index + m[0].length));
    matches = pattern ? contents.lines.flatMap(within) : [];
    current = current && matches.find((match) => compare(match, current) >= 0);
    paint();
  }

  function paint() {
    const near = new Set(transcript.nearLines);
    const ranges = (some) => some.map((match) => transcript.range(over(match)));
    mark("match", ranges(matches.filter((match) => near.has(match.line))), 2);
    mark("current-match", ranges(current ? [current] : []), 4);
    const count = matches.length.toLocaleString("en");
    const found = current ? `${matches.indexOf(current) + 1} of ${count}` : `${count} found`;
    byId("match-count").textContent = pattern ? found : "";
  }

  function go(match) {
    current = match;
    if (match) player.goTo(match);
    paint();
  }

  function step(forward) {
    go(matches.at((matches.indexOf(current) + (forward ? 1 : current ? -1 : 0)) % matches.length));
  }

  function typed() {
    const from = player.place;
    find();
    go(matches.find((match) => compare(match, from) >= 0) ?? matches[0]);
  }

  function replaceOne() {
    if (!current || !correcting.allowed()) return;
    const { line, offset, stop } = current;
    const head = line.text.slice(0, toUnits(line.text, offset)) + replacement.value;
    current = { line, offset: [...head].length };
    history.do(
      { corrections: [rewrite([line], [head + line.text.slice(toUnits(line.text, stop))])] },
      "the replacement",
    );
    go(current);
  }

  function replaceAll() {
    if (!matches.length || !correcting.allowed()) return;
    const count = counted(matches.length, "time");
    const lines = [...new Set(matches.map((match) => match.line))];
    const corrections = lines.map((line) => rewrite([line], [line.text.replace(pattern, () => replacement.value)]));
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
    if (match) selection.set(over(match));
  }

  query.addEventListener("input", typed);
  whole.addEventListener("change", typed);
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
