// @ts-nocheck
import { formatPeriod } from "../time.js";
import { fromTemplate, renderKeyed } from "../ui.js";

function describe(entries) {
  const lines = entries.filter(Boolean).map(({ start, end, subject, text, conflicts }) => {
    const unsettled = conflicts.length ? ` (${conflicts.length} to settle)` : "";
    return `${formatPeriod(start, end, 1)} ${subject ? `${subject}: ` : ""}${text}${unsettled}`;
  });
  return lines.join("\n") || "No such entry";
}

/** Each refused edit beside what is saved, until its author has chosen between them. */
export function showRefusedEdits(element, store) {
  const items = store.outbox.refused.map(({ id, refusal, body: { changes } }) => ({
    id,
    refusal,
    yours: describe(changes.map((change) => change.after)),
    saved: describe(changes.map((change) => store.find(change.id))),
  }));
  renderKeyed(element, items, ({ id, refusal, yours, saved }) => {
    const notice = fromTemplate("refusal");
    const refused = store.outbox.refused.find((each) => each.id === id);
    const [mine, theirs] = notice.querySelectorAll("dd");
    const [keep, discard] = notice.querySelectorAll("button");
    notice.querySelector("strong").textContent = refusal;
    [mine.textContent, theirs.textContent] = [yours, saved];
    keep.addEventListener("click", () => store.keepMine(refused));
    discard.addEventListener("click", () => store.discardMine(refused));
    return notice;
  });
}
