// @ts-nocheck
import { setUpResizer } from "../pane/resizer.js";
import { bindKeys, byId, toast } from "../ui.js";
import { join, split } from "./changes.js";
import { runAction, TimelineEditor } from "./editor.js";

const POLL_MS = 1000;
const SHIFTING = "#entry, #entries, #refusals, .entries-only";

const element = byId("timeline");
const editor = new TimelineEditor(element);
const { store, playhead } = editor;

const actions = {
  split: () => editor.edit(split(editor.chosen, playhead.time)),
  join: () => editor.edit(join(editor.chosen, editor.entries)),
  remove: () => editor.remove(),
  open: ({ dataset }) => editor.open(dataset.kind),
  addAction: () => editor.addAtPlayhead({ state: false }),
  addState: () => editor.addAtPlayhead({ state: true }),
  undo: () => editor.chooseEdited(store.undo()),
  redo: () => editor.chooseEdited(store.redo()),
  nextFault: () => editor.nextFlagged({ faults: true }),
  nextConflict: () => editor.nextFlagged({ conflicts: true }),
};

const undoOrRedo = ({ shiftKey }) => (shiftKey ? actions.redo() : actions.undo());
const keys = {
  ...editor.pane.keys,
  " ": () => playhead.toggle(),
  ArrowLeft: ({ shiftKey }) => playhead.seek(playhead.time - (shiftKey ? 10 : 1)),
  ArrowRight: ({ shiftKey }) => playhead.seek(playhead.time + (shiftKey ? 10 : 1)),
  ArrowUp: () => editor.step(-1),
  ArrowDown: () => editor.step(1),
  Escape: () => editor.leave(),
  Delete: actions.remove,
  Backspace: actions.remove,
  f: () => editor.nextFlagged({ faults: true, conflicts: true }),
  e: () => editor.chosen && editor.inspector.focus(),
  i: () => editor.move(editor.chosen, "start", playhead.time),
  o: () => editor.move(editor.chosen, "end", playhead.time),
  s: actions.split,
  j: actions.join,
  n: ({ shiftKey }) => editor.addAtPlayhead({ state: shiftKey }),
  z: undoOrRedo,
  "Ctrl+z": undoOrRedo,
  "+": () => editor.strip.zoom(2),
  "=": () => editor.strip.zoom(2),
  "-": () => editor.strip.zoom(0.5),
};

bindKeys(keys, runAction);
setUpResizer(byId("resizer"));
element.addEventListener("click", ({ target, detail: byPointer }) => {
  // A clicked control that kept the focus would take the Space that is meant for the video.
  if (byPointer) target.closest("button, [type=checkbox]")?.blur();
  const control = target.closest("[data-act]");
  if (control) runAction(actions[control.dataset.act], control);
});
// The second half of a double click would act on whichever row, notice or button has taken the first one's place.
element.addEventListener(
  "click",
  (event) => event.detail > 1 && event.target.closest(SHIFTING) && event.stopPropagation(),
  { capture: true },
);
byId("entries").addEventListener("keydown", (event) => {
  if (event.key !== " ") return;
  event.preventDefault();
  playhead.toggle();
});

const load = () => editor.load().catch((error) => toast(error.message, { bad: true }));
const runningJobs = () => element.querySelector("[data-running]").dataset.running;
let running = runningJobs();

// A quick job may begin and end between two refreshes, so an idle refresh counts too.
document.addEventListener("htmx:after:swap", () => {
  const before = running;
  running = runningJobs();
  if (!running || running !== before) load();
});
// The speech may have been corrected meanwhile. If the server is unreachable, the next edit says so.
window.addEventListener("focus", () => editor.load().catch(() => {}));

async function poll() {
  if (!document.hidden) await store.load().catch(() => {});
  setTimeout(poll, POLL_MS);
}

load();
setTimeout(poll, POLL_MS);
