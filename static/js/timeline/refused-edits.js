// @ts-nocheck
import { formatPeriod, formatTime } from "../time.js";
import { fromTemplate, partsOf, renderKeyed, setRowCount } from "../ui.js";
import { clashes, rebase } from "./merging.js";

const FIELD_NAMES = { row: "Whole", start: "Start", end: "End", subject: "Subject", text: "Text", detail: "Summary" };

function describe(row, field) {
  if (!row) return "Deleted";
  if (field === "start" || field === "end") return formatTime(row[field], 1);
  if (field !== "row") return row[field];
  const words = [row.subject, row.text, row.detail].filter(Boolean).join(": ");
  return `${formatPeriod(row.start, row.end, 1)} ${words}`;
}

/** A line for each value that clashes. Edits that were refused for another reason are shown whole. */
function differences(changes, store) {
  const lines = (fieldsOf) =>
    changes.flatMap((change) => {
      const { before: saved, after: yours } = rebase(change, store.find(change.id));
      const place = formatTime((saved ?? yours ?? change.before).start);
      return fieldsOf(change, saved).map((field) => [
        `${FIELD_NAMES[field]}, at ${place}`,
        describe(yours, field),
        describe(saved, field),
      ]);
    });
  const clashing = lines(clashes);
  return clashing.length ? clashing : lines(() => ["row"]);
}

/** Each refusal beside what is saved, until its author has chosen between them. */
export function showRefusedEdits(element, store) {
  const { refusals } = store;
  // Notices are filled in place, since the click on a button is often what ends the typing that they show.
  const notices = renderKeyed(
    element,
    refusals.map(({ id }) => id),
    (id) => notice(id, store),
  );
  for (const [index, { reason, changes }] of refusals.entries()) {
    const parts = partsOf(notices[index]);
    const lines = differences(changes, store);
    const cells = [...setRowCount(parts.differences, "difference", lines.length)].flatMap((row) => [...row.children]);
    const texts = [reason, ...lines.flat()];
    for (const [at, cell] of [parts.reason, ...cells].entries()) {
      if (cell.textContent !== texts[at]) cell.textContent = texts[at]; // or a screen reader would repeat it
    }
  }
}

function notice(id, store) {
  const { element, keep, discard } = partsOf(fromTemplate("refusal"));
  keep.addEventListener("click", () => store.keepMine(id));
  discard.addEventListener("click", () => store.discardMine(id));
  return element;
}
