import { bindKeys, byId, toast } from "../ui.js";
import { decideMany } from "./bulk.js";
import * as decisions from "./decisions.js";
import { Desk } from "./desk.js";
import { parse } from "./periods.js";
import { clipOf } from "./sheet.js";

const element = byId("desk");
const desk = new Desk(element.dataset);
const { moves, draft, refusals } = desk;
const { player } = desk.sheet;

const whenOpen = (act) => (event) => desk.card && act(event);
const whenShown = (act) => whenOpen((event) => (desk.card.hidden ? toast("Answer it first.") : act(event)));
const once = (act) => (event) => event.repeat || act(event);
const indexIn = (list, target) => [...byId(list).children].indexOf(target.closest("li"));

function focusEnd(field) {
  field?.focus();
  field?.setSelectionRange(field.value.length, field.value.length);
}

async function attempt(act, event) {
  try {
    if (!element.inert) await act(event);
  } catch (error) {
    if (error instanceof TypeError) throw error;
    toast(error.message, { bad: true });
  }
}

const acts = {
  accept: whenShown(() => decisions.accept(desk)),
  reject: whenShown(() => decisions.reject(desk)),
  regenerate: whenShown(() => decisions.regenerate(desk)),
  answer: () => decisions.answer(desk),
  undo: () => decisions.undo(desk),
  adopt: ({ target }) => decisions.adopt(desk, target.dataset.quote),
  restore: ({ target }) => decisions.restore(desk, JSON.parse(target.dataset.revision)),
  next: () => desk.step(1),
  bulk: () => decideMany(desk),
  playClip: whenOpen(() => player.play(clipOf(desk.card))),
  playAsked: whenOpen(() => player.play(parse(desk.card.currentPoint))),
  showRefused: () => refusals.visit(),
  keepMine: () => refusals.keep(),
  discardMine: () => refusals.discard(),
  keys: () => byId("keys").showModal(),
};

const digit = (index) => whenOpen(({ shiftKey }) => (shiftKey ? moves.swap(index) : moves.play(index)));
const editChosen = () => focusEnd(byId("options").querySelector("[aria-current] textarea") ?? byId("question"));
const keys = {
  ...Object.fromEntries(Array.from({ length: 9 }, (_, index) => [index + 1, once(digit(index))])),
  0: acts.playAsked,
  a: once(acts.accept),
  r: once(acts.reject),
  g: once(acts.regenerate),
  z: once(acts.undo),
  "Ctrl+z": once(acts.undo),
  j: acts.next,
  s: acts.next,
  k: () => desk.step(-1),
  e: whenShown(() => focusEnd(byId("question"))),
  w: whenShown(() => byId("write").elements.text.focus()),
  c: whenShown(() => byId("comment").elements.text.focus()),
  h: whenShown(() => {
    byId("history").focus();
    byId("history").scrollIntoView();
  }),
  i: whenOpen(() => moves.moveToPlayhead()),
  p: acts.playClip,
  " ": whenOpen(() => player.toggle()),
  Enter: once(whenOpen(() => (desk.card.hidden ? acts.answer() : editChosen()))),
  Escape: whenOpen(() => desk.choose(undefined)),
  ArrowUp: whenOpen(() => moves.step(-1)),
  ArrowDown: whenOpen(() => moves.step(1)),
  ArrowLeft: whenOpen(({ shiftKey }) => moves.nudge(shiftKey ? -10 : -1)),
  ArrowRight: whenOpen(({ shiftKey }) => moves.nudge(shiftKey ? 10 : 1)),
  m: once(() => desk.setAnswerFirst(!desk.mode.value)),
  f: () => byId("filters").elements.recording.focus(),
  x: () => desk.queue.mark(desk.id),
  b: once(acts.bulk),
  u: acts.showRefused,
};
bindKeys(Object.fromEntries(Object.entries(keys).map(([key, act]) => [key, (event) => attempt(act, event)])));

element.addEventListener("click", (event) => {
  const { target, detail: byPointer } = event;
  // Left with the focus, a clicked control would take the keys that are meant for the desk.
  if (byPointer) target.closest("button, a, [type=checkbox], [readonly]")?.blur();
  const act = acts[target.closest("[data-act]")?.dataset.act];
  if (act) attempt(act, event);
  else if (target.closest("#candidates button")) moves.swap(indexIn("candidates", target));
  else if (target.closest(".thumbnail")) moves.play(indexIn("options", target));
  else if (target.closest("#options li")) moves.choose(indexIn("options", target));
});
element.addEventListener("keydown", (event) => {
  const { target, key } = event;
  const leaves = key === "Escape" || (key === "Enter" && !target.matches("[name=text]"));
  if (!leaves || event.isComposing || !target.matches("input, textarea, select")) return;
  event.preventDefault();
  target.blur();
});

byId("question").addEventListener("input", ({ target }) => draft.set({ question: target.value }));
byId("options").addEventListener("input", ({ target }) => draft.setOption(indexIn("options", target), target.value));
byId("options").addEventListener("focusin", ({ target }) => moves.choose(indexIn("options", target)));
byId("wording").addEventListener("focusout", ({ target }) => target.matches("textarea") && draft.commit());
byId("comment").addEventListener("input", ({ target }) => draft.keepComment(target.value));

/** `send` returns false to leave the text where it is. */
function onLine(form, send) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const { text } = form.elements;
    if (text.value.trim() && send(text.value.trim()) === false) return;
    form.reset();
    text.blur();
  });
}
onLine(byId("write"), (text) => moves.write(text));
onLine(byId("comment"), (text) => decisions.comment(desk, text));

byId("filters").addEventListener("change", ({ target }) => {
  if (target.dataset.byPointer) target.blur();
  attempt(() => desk.list({ stay: false }));
});
byId("filters").addEventListener("pointerdown", ({ target }) => Object.assign(target.dataset, { byPointer: "yes" }));
byId("filters").addEventListener("keydown", ({ target }) => delete target.dataset.byPointer);
byId("answer-first").addEventListener("change", ({ target }) => {
  target.blur();
  attempt(() => desk.setAnswerFirst(target.checked));
});

document.body.addEventListener("changed", () => desk.refetch());
window.addEventListener("focus", () => desk.refetch());
window.addEventListener("pagehide", () => draft.commit());
attempt(() => desk.start(element.dataset.item));
