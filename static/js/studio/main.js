// @ts-nocheck
import { get } from "../api.js";
import { CachedValue } from "../cached-value.js";
import { VideoPane } from "../pane/pane.js";
import { setUpResizer } from "../pane/resizer.js";
import { bindKeys, byId, partsOf, toast } from "../ui.js";
import { AssignedStretch } from "./assigned-stretch.js";
import { Contents } from "./contents.js";
import { Exclusions, setUpExclusionDialog, showExcludedWords } from "./exclusions.js";
import { setUpGuidelinesKey } from "./guidelines.js";
import { EditHistory } from "./history.js";
import { setUpInspector } from "./inspector.js";
import { InterviewLabelling } from "./interview.js";
import { LabelScheme } from "./label-scheme.js";
import { Labelling } from "./labelling.js";
import { setUpLineDialog } from "./line-dialog.js";
import { LineEditor } from "./line-editor.js";
import { setUpPlaybackControls } from "./playback-controls.js";
import { Player } from "./player.js";
import { setUpPointer } from "./pointer.js";
import { setUpPractice } from "./practice.js";
import { showRefusedEdits } from "./refused-edits.js";
import { setUpSearch } from "./search.js";
import { TextSelection } from "./selection.js";
import { SpanList } from "./span-list.js";
import { setUpSpeakerDialog } from "./speakers.js";
import { setUpStrip } from "./strip.js";
import { SuggestionControls } from "./suggestion-controls.js";
import { markSuggestions } from "./suggestion-marks.js";
import { Suggestions } from "./suggestions.js";
import { Sync } from "./sync.js";
import { characters, wholeLine, words } from "./tokens.js";
import { Transcript } from "./transcript.js";
import { underlineSpans } from "./underlines.js";

const studio = byId("studio");
const { url, contentsUrl, account } = studio.dataset;
const [{ Layers = Contents } = {}, { setUpAdjudication } = {}] = byId("adjudication")
  ? await Promise.all([import("../adjudication/layers.js"), import("../adjudication/panel.js")])
  : [];

const contents = new Layers();
const sync = new Sync(contents, studio.dataset, byId("saved"), () => byId("transcript").matches(":active"));
const history = new EditHistory(sync, new CachedValue(sessionStorage, "history", `${account}:${contentsUrl}`, 3));
// It listens to the contents first, so that whatever is shown of it is up to date.
const suggestions = byId("suggestion") && new Suggestions(sync);
const transcript = new Transcript(byId("transcript"), contents);
const selection = new TextSelection(transcript);
const pane = new VideoPane(byId("video-pane"));
const player = new Player(pane.playback, transcript);
const parts = { contents, history, selection, player, scheme: new LabelScheme(byId("labels")) };
const labelling = studio.matches(".interview")
  ? new InterviewLabelling(parts, new VideoPane(byId("experiment-pane")).playback)
  : new Labelling(parts);
const lineEditor = new LineEditor(parts, transcript);
const list = new SpanList(labelling);
const openSpeakerDialog = setUpSpeakerDialog(lineEditor);
const { addLine, setTimes } = setUpLineDialog(lineEditor, labelling);
const exclusions = new Exclusions(sync, history);
const stretch = new AssignedStretch(player, history);
showExcludedWords(exclusions, transcript);
underlineSpans(transcript, labelling);
const suggestionControls =
  suggestions &&
  new SuggestionControls(suggestions, labelling, new CachedValue(localStorage, "hides-suggestions", account, 20));
if (suggestions) markSuggestions(suggestionControls, transcript);
const correctWord = () => sync.complete && !byId("finish-practice") && lineEditor.begin();
setUpPointer(transcript, labelling, suggestionControls, correctWord);
setUpResizer(byId("resizer"));
showRefusedEdits(byId("conflicts"), sync, history);
const adjudication = setUpAdjudication?.(labelling, transcript);
const keys = {
  ...setUpInspector(labelling, transcript, suggestionControls),
  ...suggestionControls?.keys,
  ...setUpSearch(lineEditor),
  ...setUpExclusionDialog(exclusions, labelling),
  ...setUpStrip(byId("strip"), labelling, { exclusions, stretch }, adjudication?.rows),
  ...adjudication?.keys,
  ...setUpGuidelinesKey(labelling),
};

function moveCursor({ shiftKey }, forward, tokenize) {
  if (shiftKey) return selection.extend(player.cursor, forward, tokenize);
  selection.clear();
  // A detached span stays chosen, so that its new words can be found and selected.
  if (labelling.chosen?.extent.range || !labelling.chosen?.extent.quote) labelling.choose(undefined);
  player.step(forward, tokenize === characters ? words : tokenize);
}

/** A click on a word also chooses its span, and whoever then presses Backspace means the word. A Mac has no Delete. */
function onBackspace({ shiftKey }) {
  if (shiftKey) labelling.deleteChosen();
  else if (labelling.chosen) toast("Enter corrects the words. Shift and Backspace delete the span.");
}

function updateUndoButtons() {
  byId("undo").ariaDisabled = !history.past.length;
  byId("redo").ariaDisabled = !history.future.length;
}
history.addEventListener("change", updateUndoButtons);
updateUndoButtons();

function undoOrRedo({ shiftKey }) {
  if (shiftKey) history.redo();
  else history.undo();
}

history.addEventListener("step", ({ detail: { corrections, spans } }) => {
  const span = !corrections.length && contents.span(spans.at(-1)?.id);
  const line = contents.line(span ? span.extent.range?.start_line_id : corrections[0]?.after[0]?.id);
  if (span && !span.deleted) labelling.choose(span);
  if (line) transcript.reveal(line);
});
sync.addEventListener("synced", () => byId("incomplete").toggleAttribute("hidden", sync.complete));
sync.addEventListener("transcribing", ({ detail: transcribing }) => {
  const { running, idle } = partsOf(byId("incomplete"));
  [running.hidden, idle.hidden] = [!transcribing, transcribing];
});
const buttons = {
  undo: () => history.undo(),
  redo: () => history.redo(),
  correct: () => lineEditor.begin(),
  who: openSpeakerDialog,
  when: setTimes,
  "add-line": addLine,
};
for (const [id, action] of Object.entries(buttons)) byId(id).addEventListener("click", action);
// Buttons act on the selection, so they must not take it or the focus from the transcript.
document.addEventListener("mousedown", (event) => {
  if (event.target.closest("button") && !document.activeElement.matches("input, textarea")) event.preventDefault();
});
studio.addEventListener("change", ({ target }) => target.matches("select:hover") && transcript.element.focus());

const stored = await get(contentsUrl).catch((error) => {
  toast(error.message, { bad: true });
  throw error;
});
sync.start(stored);
transcript.element.focus();
bindKeys({
  ...keys,
  ...setUpPlaybackControls(pane, labelling, new CachedValue(localStorage, "position", `${account}:${url}`, 200)),
  ArrowLeft: (event) => moveCursor(event, false, words),
  ArrowRight: (event) => moveCursor(event, true, words),
  ArrowUp: (event) => moveCursor(event, false, wholeLine),
  ArrowDown: (event) => moveCursor(event, true, wholeLine),
  "Alt+ArrowLeft": (event) => moveCursor(event, false, characters),
  "Alt+ArrowRight": (event) => moveCursor(event, true, characters),
  n: () => list.step(true),
  p: () => list.step(false),
  "[": () => labelling.nudge("from", false),
  "{": () => labelling.nudge("from", true),
  "]": () => labelling.nudge("to", true),
  "}": () => labelling.nudge("to", false),
  a: () => labelling.moveToSelection(),
  i: () => labelling.markTime("start"),
  o: () => labelling.markTime("end"),
  Delete: () => labelling.deleteChosen(),
  Backspace: onBackspace,
  Escape: () => labelling.deselect(),
  Enter: () => lineEditor.begin(),
  w: openSpeakerDialog,
  k: setTimes,
  v: addLine,
  z: undoOrRedo,
  "Ctrl+z": undoOrRedo,
  "Ctrl+y": () => history.redo(),
  ...(byId("finish-practice") && setUpPractice(byId("finish-practice"), sync, exclusions)),
});
stretch.open();
