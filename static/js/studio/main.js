import { get } from "../api.js";
import { bindKeys, byId, toast } from "../ui.js";
import { showConflicts } from "./conflicts.js";
import { Contents } from "./contents.js";
import { Correcting } from "./correcting.js";
import { History } from "./history.js";
import { inspect } from "./inspector.js";
import { InterviewLabelling } from "./interview.js";
import { Labelling } from "./labelling.js";
import { Memory } from "./memory.js";
import { paintSpans } from "./painter.js";
import { characters, wholeLine, words } from "./pieces.js";
import { Player } from "./player.js";
import { followPointer } from "./pointer.js";
import { Scheme } from "./scheme.js";
import { search } from "./search.js";
import { TextSelection } from "./selection.js";
import { SpanList } from "./span-list.js";
import { speakerDialog } from "./speakers.js";
import { strip } from "./strip.js";
import { Sync } from "./sync.js";
import { Transcript } from "./transcript.js";
import { transport } from "./transport.js";

const studio = byId("studio");
const { url, contentsUrl, account } = studio.dataset;
const [{ Layers = Contents } = {}, { adjudicate } = {}] = byId("adjudication")
  ? await Promise.all([import("../adjudication/layers.js"), import("../adjudication/panel.js")])
  : [];

const contents = new Layers();
const sync = new Sync(contents, studio.dataset, byId("saved"));
const history = new History(sync, new Memory("history", `${account}:${contentsUrl}`, 3));
const transcript = new Transcript(byId("transcript"), contents);
const selection = new TextSelection(transcript);
const player = new Player(byId("video"), transcript);
const parts = { contents, history, selection, player, scheme: new Scheme(byId("labels")) };
const labelling = studio.matches(".interview")
  ? new InterviewLabelling(parts, byId("experiment"))
  : new Labelling(parts);
const correcting = new Correcting(parts, transcript);
const list = new SpanList(labelling);
const askSpeaker = speakerDialog(correcting);
paintSpans(transcript, labelling);
followPointer(transcript, labelling);
showConflicts(byId("conflicts"), sync, history);
const adjudication = adjudicate?.(labelling, transcript);
const keys = {
  ...inspect(labelling, transcript),
  ...search(correcting),
  ...strip(byId("tracks"), labelling, adjudication?.rows),
  ...adjudication?.keys,
};

function move({ shiftKey }, forward, cutter) {
  if (shiftKey) return selection.extend(player.place, forward, cutter);
  selection.clear();
  // A span that has lost its words stays chosen while its new place is sought.
  if (labelling.chosen?.extent.range || !labelling.chosen?.extent.quote) labelling.choose(undefined);
  player.step(forward, cutter === characters ? words : cutter);
}

function dimIdleSteps() {
  byId("undo").ariaDisabled = !history.past.length;
  byId("redo").ariaDisabled = !history.future.length;
}
history.addEventListener("change", dimIdleSteps);
dimIdleSteps();

function undoOrRedo({ shiftKey }) {
  if (shiftKey) history.redo();
  else history.undo();
}

history.addEventListener("step", ({ detail: { corrections, spans } }) => {
  const span = !corrections.length && contents.span(spans.at(-1)?.id);
  const line = contents.line(span ? span.extent.range?.start_line_id : corrections[0]?.after[0].id);
  if (span) labelling.choose(span);
  if (line) transcript.reveal(line);
});
sync.addEventListener("synced", () => byId("incomplete").toggleAttribute("hidden", sync.complete));
const buttons = {
  undo: () => history.undo(),
  redo: () => history.redo(),
  correct: () => correcting.begin(),
  who: askSpeaker,
};
for (const [id, action] of Object.entries(buttons)) byId(id).addEventListener("click", action);
// Buttons act on the selection, and must take neither it nor the keys from the transcript.
document.addEventListener("mousedown", (event) => {
  if (event.target.closest("button") && !document.activeElement.matches("input, textarea")) event.preventDefault();
});
studio.addEventListener("change", ({ target }) => target.matches("select:hover") && transcript.element.focus());

sync.start(
  await get(contentsUrl).catch((error) => {
    toast(error.message, { bad: true });
    throw error;
  }),
);
transcript.element.focus();
bindKeys({
  ...keys,
  ...transport(player, labelling, new Memory("position", `${account}:${url}`, 200)),
  ArrowLeft: (event) => move(event, false, words),
  ArrowRight: (event) => move(event, true, words),
  ArrowUp: (event) => move(event, false, wholeLine),
  ArrowDown: (event) => move(event, true, wholeLine),
  "Alt+ArrowLeft": (event) => move(event, false, characters),
  "Alt+ArrowRight": (event) => move(event, true, characters),
  n: () => list.step(true),
  p: () => list.step(false),
  "[": () => labelling.nudge("from", false),
  "{": () => labelling.nudge("from", true),
  "]": () => labelling.nudge("to", true),
  "}": () => labelling.nudge("to", false),
  a: () => labelling.moveToSelection(),
  i: () => labelling.markTime("start"),
  o: () => labelling.markTime("end"),
  Delete: () => labelling.remove(),
  Backspace: () => labelling.remove(),
  Escape: () => labelling.release(),
  Enter: () => correcting.begin(),
  w: askSpeaker,
  z: undoOrRedo,
  "Ctrl+z": undoOrRedo,
  "Ctrl+y": () => history.redo(),
});
