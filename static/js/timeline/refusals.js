import { clock } from "../time.js";
import { fromTemplate } from "../ui.js";
import { showEach } from "./children.js";

function describe(entries) {
  const lines = entries.filter(Boolean).map(({ start, end, subject, text, conflicts }) => {
    const doubts = conflicts.length ? ` (${conflicts.length} to settle)` : "";
    return `${clock(start, 1)} – ${clock(end, 1)} ${subject ? `${subject}: ` : ""}${text}${doubts}`;
  });
  return lines.join("\n") || "No such entry";
}

/** Each refused edit beside what is saved, until its author has chosen between them. */
export function showRefusals(element, store) {
  const items = store.outbox.refused.map(({ id, refusal, body: { changes } }) => ({
    id,
    refusal,
    yours: describe(changes.map((change) => change.after)),
    saved: describe(changes.map((change) => store.find(change.id))),
  }));
  showEach(element, items, ({ id, refusal, yours, saved }) => {
    const notice = fromTemplate("refusal");
    const refused = store.outbox.refused.find((each) => each.id === id);
    const [mine, theirs] = notice.querySelectorAll("dd");
    const [keep, discard] = notice.querySelectorAll("button");
    notice.querySelector("strong").textContent = refusal;
    [mine.textContent, theirs.textContent] = [yours, saved];
    keep.addEventListener("click", () => store.insist(refused));
    discard.addEventListener("click", () => store.discard(refused));
    return notice;
  });
}
