import { period } from "../time.js";
import { fromTemplate, toast } from "../ui.js";
import { rewrite } from "./rewriting.js";

const LONGEST_QUOTE = 160;

/** Shows each edit that the server refused beside what stands instead, until its author picks one. */
export function showConflicts(element, sync, history) {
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
    item.querySelector(".keep-mine").addEventListener("click", () => settle(entry, true));
    item.querySelector(".keep-theirs").addEventListener("click", () => settle(entry, false));
    return item;
  }

  function linesOf({ before }) {
    const indexes = before.flatMap(({ id }) => contents.line(id)?.index ?? []);
    return contents.lines.slice(Math.min(...indexes), Math.max(...indexes) + 1);
  }

  /** The same edit, made against what there is now. A span whose words have moved is kept, and flagged. */
  function afresh({ corrections = [], speakers = [], spans }) {
    if (!corrections.every((correction) => linesOf(correction).length)) return undefined;
    const texts = ({ after }) => after.map((line) => line.text);
    const placed = ({ version: _, ...change }) =>
      change.extent && !contents.holds(change.extent)
        ? { ...change, extent: { ...change.extent, range: null } }
        : change;
    return {
      corrections: corrections.map((each) => (contents.reads(each) ? each : rewrite(linesOf(each), texts(each)))),
      speakers,
      spans: corrections.length ? [] : spans.map(placed),
    };
  }

  function settle(entry, keepMine) {
    const edit = keepMine && afresh(entry.body);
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
  const quote = extent.quote.length > LONGEST_QUOTE ? `${extent.quote.slice(0, LONGEST_QUOTE)}…` : extent.quote;
  const parts = [`${labels.join(" + ")} on ${quote ? `“${quote}”` : period(extent.start, extent.end)}`];
  if (reference?.length) parts.push(`about ${period(...reference)}`);
  if (note) parts.push(`noted “${note}”`);
  return parts.join(", ");
}
