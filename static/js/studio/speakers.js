import { byId } from "../ui.js";
import { counted, normalise } from "./text.js";

/** The dialog that gives lines to another speaker, or renames one everywhere. Returns what opens it. */
export function speakerDialog(correcting) {
  const { contents, history, player, selection, transcript } = correcting;
  const dialog = byId("speaker-dialog");
  const [name, here, everywhere] = ["name", "here", "everywhere"].map((each) => dialog.querySelector(`[name=${each}]`));
  const linesFor = new Map();

  function open(line) {
    const { from, to } = (!line && selection.stretch) || {};
    const lines = from ? contents.lines.slice(from.line.index, to.line.index + 1) : [line ?? player.place?.line];
    if (!lines[0] || !correcting.allowed()) return;
    const { speaker } = lines[0];
    const all = contents.lines.filter((each) => each.speaker === speaker);
    linesFor.set(here, lines).set(everywhere, all);
    here.textContent = lines.length > 1 ? `Change these ${lines.length} lines` : "Change this line";
    everywhere.textContent = `Change all ${counted(all.length, "line")} ${speaker ? `of ${speaker}` : "without a speaker"}`;
    const names = new Set(contents.lines.flatMap((each) => each.speaker ?? []));
    name.list.replaceChildren(...[...names].map((each) => new Option(each, each)));
    Object.assign(name, { value: "", placeholder: speaker ?? "" });
    dialog.showModal();
  }

  dialog.addEventListener("submit", ({ submitter }) => {
    const speaker = normalise(name.value);
    const line_ids = linesFor.get(submitter)?.map((line) => line.id);
    if (speaker && line_ids) history.do({ speakers: [{ speaker, line_ids }] }, "the change of speaker");
  });
  transcript.element.addEventListener(
    "click",
    ({ target }) => target.matches(".speaker") && open(transcript.lineAt(target)),
  );
  return () => open();
}
