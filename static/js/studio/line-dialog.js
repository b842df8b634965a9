import { newId } from "../api.js";
import { formatTime, lastAtOrBefore, parseTime } from "../time.js";
import { byId, toast } from "../ui.js";
import { correctionsBetween, rewritten } from "./corrections.js";
import { normalise } from "./text.js";
import { retimed, secondsToSay } from "./word-times.js";

/** @import { Line } from "./types.js" */

/**
 * The dialog that adds a line, sets a line's times or deletes it. Returns the functions that open it.
 * @param {any} lineEditor
 * @param {any} labelling
 */
export function setUpLineDialog(lineEditor, labelling) {
  const { contents, history, player, selection } = lineEditor;
  const dialog = /** @type {HTMLDialogElement} */ (byId("line-dialog"));
  const [heading, alert] = dialog.querySelectorAll("h2, [role=alert]");
  const [words, start, end] = dialog.querySelectorAll("input");
  const [, remove] = dialog.querySelectorAll("button");
  /** @type {Line[]} the transcript when the dialog opened */
  let seen = [];
  /** @type {Line | undefined} undefined while a line is being added */
  let line;

  /**
   * @param {Line | undefined} chosen
   * @param {{ start: number, end?: number }} period
   */
  function open(chosen, period) {
    if (!lineEditor.checkEditable()) return;
    [seen, line] = [contents.lines, chosen];
    heading.textContent = line ? "When is this line spoken?" : "Add a line";
    Object.assign(words, { value: line?.text ?? "", disabled: Boolean(line) });
    start.value = start.defaultValue = formatTime(period.start, 1);
    end.value = end.defaultValue = period.end === undefined ? "" : formatTime(period.end, 1);
    Object.assign(end, { required: Boolean(line), placeholder: line ? "" : "by its length" });
    remove.hidden = !line;
    showProblem("");
    dialog.showModal();
    (line ? start : words).select();
  }

  /** A time that was left alone keeps the decimals that the field does not show. */
  function typedPeriod() {
    const from = line && start.value === start.defaultValue ? line.start : parseTime(start.value);
    const estimate = Math.min(from + secondsToSay(words.value), player.duration);
    const to = line && end.value === end.defaultValue ? line.end : end.value.trim() ? parseTime(end.value) : estimate;
    return { start: from, end: to };
  }

  /** @param {{ start: number, end: number }} period */
  function problemWith(period) {
    const [previous, next] = [-1, 1].map((step) => line && seen[seen.indexOf(line) + step]);
    if (!normalise(words.value)) return "Write the line’s words.";
    if (Number.isNaN(period.start + period.end)) return "Write a time as 1:02:03, 2:03.5 or a number of seconds.";
    if (period.start >= period.end) return "The line must end after it starts.";
    if (period.end > Math.max(player.duration, line?.end ?? 0)) {
      return `The recording ends at ${formatTime(player.duration, 1)}.`;
    }
    if (previous && period.start < Math.min(previous.start, line?.start ?? 0)) {
      return `It cannot start before the line above, which starts at ${formatTime(previous.start, 1)}.`;
    }
    if (next && period.start > Math.max(next.start, line?.start ?? 0)) {
      return `It cannot start after the line below, which starts at ${formatTime(next.start, 1)}.`;
    }
    return "";
  }

  /** @param {string} problem */
  function showProblem(problem) {
    Object.assign(alert, { textContent: problem, hidden: !problem });
    return problem;
  }

  /**
   * @param {Line[]} lines
   * @param {string} description
   */
  function commit(lines, description) {
    history.do({ corrections: correctionsBetween(seen, lines) }, description);
  }

  /** @param {{ start: number, end: number }} period */
  function add(period) {
    const above = lastAtOrBefore(seen, "start", period.start);
    const speaker = seen[Math.max(0, above)]?.speaker ?? null;
    const added = { id: newId(), text: normalise(words.value), speaker, ...period, words: [] };
    commit(seen.toSpliced(above + 1, 0, added), "the new line");
    labelling.deselect();
    if (contents.line(added.id)) player.goTo({ line: contents.line(added.id), offset: 0 });
  }

  dialog.addEventListener("submit", (/** @type {SubmitEvent} */ event) => {
    const period = typedPeriod();
    if (line && event.submitter === remove) {
      commit(rewritten(seen, [line], []), "the deletion of a line");
      toast("Line deleted. Z brings it back.");
    } else if (event.submitter?.hasAttribute("formnovalidate")) return;
    else if (showProblem(problemWith(period))) event.preventDefault();
    else if (!line) add(period);
    else if (period.start !== line.start || period.end !== line.end) {
      commit(seen.with(seen.indexOf(line), retimed(line, period)), "the change of times");
    }
  });

  return {
    addLine: () => open(undefined, labelling.markedTimes ?? { start: player.time }),
    setTimes() {
      const current = (selection.textRange?.from ?? player.cursor)?.line;
      if (current) open(current, current);
    },
  };
}
