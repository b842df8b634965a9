// @ts-nocheck
import { byId, formatCount } from "../ui.js";
import { speakerChange } from "./merge-lines.js";
import { normalise } from "./text.js";

/** The dialog that changes the speaker of some lines, or renames one. Returns a function that opens it. */
export function setUpSpeakerDialog(lineEditor) {
  const { contents, history, player, selection, transcript } = lineEditor;
  const dialog = byId("speaker-dialog");
  const [name, here, everywhere] = ["name", "here", "everywhere"].map((each) => dialog.querySelector(`[name=${each}]`));
  const changeFor = new Map();

  function open(line) {
    const { from, to } = (!line && selection.textRange) || {};
    const lines = from ? contents.lines.slice(from.line.index, to.line.index + 1) : [line ?? player.cursor?.line];
    if (!lines[0] || !lineEditor.checkEditable()) return;
    const { speaker } = lines[0];
    const all = contents.lines.filter((each) => each.speaker === speaker);
    changeFor.set(here, speakerChange(speaker, lines)).set(everywhere, speakerChange(speaker, all));
    here.textContent = lines.length > 1 ? `Change these ${lines.length} lines` : "Change this line";
    everywhere.textContent = `Change all ${formatCount(all.length, "line")} ${speaker ? `of ${speaker}` : "without a speaker"}`;
    const names = new Set(contents.lines.flatMap((each) => each.speaker ?? []));
    name.list.replaceChildren(...[...names].map((each) => new Option(each, each)));
    Object.assign(name, { value: "", placeholder: speaker ?? "" });
    dialog.showModal();
  }

  dialog.addEventListener("submit", ({ submitter }) => {
    const speaker = normalise(name.value);
    const change = changeFor.get(submitter);
    if (speaker && change) history.do({ speakers: [{ ...change, speaker }] }, "the change of speaker");
  });
  const onClick = ({ target }) => target.matches(".speaker") && open(transcript.lineAt(target));
  transcript.element.addEventListener("click", onClick);
  return () => open();
}
