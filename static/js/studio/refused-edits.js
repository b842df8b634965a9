// @ts-nocheck
import { formatPeriod } from "../time.js";
import { fromTemplate, toast } from "../ui.js";
import { correctionFromTexts } from "./corrections.js";

const MAX_QUOTE_LENGTH = 160;

/** Shows each edit that the server refused beside what is saved, until its author picks one. */
export function showRefusedEdits(element, sync, history) {
  const { contents, outbox } = sync;

  function notice(entry) {
    const { corrections = [], speakers = [], spans } = entry.body;
    const mine = [
      ...corrections.map(({ after }) => quoted(after)),
      ...speakers.map(({ speaker }) => speaker),
      ...spans.map((change) => describe({ ...contents.span(change.id), ...change })),
    ];
    const theirs = [
      ...corrections.map((correction) => quoted(linesOf(correction))),
      ...spans.map(({ id }) => describe(contents.span(id) ?? {})),
    ];
    const item = fromTemplate("conflict");
    item.querySelector("strong").textContent = entry.refusal;
    item.querySelector(".mine").textContent = mine.slice(0, 3).join("; ");
    item.querySelector(".theirs").textContent = theirs.slice(0, 3).join("; ") || "nothing";
    item.querySelector(".keep-mine").addEventListener("click", () => resolve(entry, true));
    item.querySelector(".keep-theirs").addEventListener("click", () => resolve(entry, false));
    return item;
  }

  function linesOf({ before }) {
    const indexes = before.flatMap(({ id }) => contents.line(id)?.index ?? []);
    return contents.lines.slice(Math.min(...indexes), Math.max(...indexes) + 1);
  }

  /** The same edit, made against the current contents. A span whose words have moved is kept, but detached. */
  function rebase({ corrections = [], speakers = [], spans }) {
    if (!corrections.every((correction) => linesOf(correction).length)) return undefined;
    const texts = ({ after }) => after.map((line) => line.text);
    const detachIfMoved = ({ version: _, ...change }) =>
      change.extent && !contents.matchesQuote(change.extent)
        ? { ...change, extent: { ...change.extent, range: null } }
        : change;
    const redo = (each) => (contents.canApply(each) ? each : correctionFromTexts(linesOf(each), texts(each)));
    return { corrections: corrections.map(redo), speakers, spans: corrections.length ? [] : spans.map(detachIfMoved) };
  }

  function resolve(entry, keepMine) {
    const edit = keepMine && rebase(entry.body);
    if (keepMine && !edit) return toast("Those lines are gone. Copy your words to where they belong.", { bad: true });
    if (edit && !history.do(edit, entry.says)) return;
    outbox.dismiss(entry);
    show();
  }

  function show() {
    element.replaceChildren(...outbox.refused.map(notice));
  }

  sync.addEventListener("synced", show);
}

function quoted(lines) {
  return lines.length ? `“${lines.map((line) => line.text).join(" / ")}”` : "";
}

function describe({ labels, extent, note, deleted, reference }) {
  if (!labels || deleted) return deleted ? "deleted" : "";
  const quote = extent.quote.length > MAX_QUOTE_LENGTH ? `${extent.quote.slice(0, MAX_QUOTE_LENGTH)}…` : extent.quote;
  const parts = [`${labels.join(" + ")} on ${quote ? `“${quote}”` : formatPeriod(extent.start, extent.end)}`];
  if (reference?.length) parts.push(`about ${formatPeriod(...reference)}`);
  if (note) parts.push(`noted “${note}”`);
  return parts.join(", ");
}
