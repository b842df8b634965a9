// @ts-nocheck
import { bindKeys, byId, toast } from "../ui.js";
import { decideMany } from "./bulk.js";
import * as decisions from "./decisions.js";
import { clipOf } from "./item-view.js";
import { typedOption } from "./options.js";
import { parsePeriod } from "./periods.js";
import { ReviewPage } from "./review-page.js";
import { swapMember } from "./swap.js";

const element = byId("desk");
const page = new ReviewPage(element.dataset);
const { optionEditor, draft, refusedEdits } = page;
const { player } = page.itemView;

const whenOpen = (action) => (event) => page.card && action(event);
const whenKeyShown = (action) => whenOpen((event) => (page.card.hidden ? toast("Answer it first.") : action(event)));
const noRepeat = (action) => (event) => event.repeat || action(event);
const indexIn = (list, target) => [...byId(list).children].indexOf(target.closest("li"));

function focusEnd(field) {
  field?.focus();
  field?.setSelectionRange(field.value.length, field.value.length);
}

async function runAction(action, event) {
  try {
    if (!element.inert) await action(event);
  } catch (error) {
    if (error instanceof TypeError) throw error;
    toast(error.message, { bad: true });
  }
}

const actions = {
  accept: whenKeyShown(() => decisions.accept(page)),
  reject: whenKeyShown(() => decisions.reject(page)),
  regenerate: whenKeyShown(() => decisions.regenerate(page)),
  answer: () => decisions.answer(page),
  undo: () => decisions.undo(page),
  adopt: ({ target }) => decisions.adoptQuote(page, target.dataset.quote),
  restore: ({ target }) => decisions.restore(page, JSON.parse(target.dataset.revision)),
  swap: ({ target }) => swapMember(page, Number(target.dataset.place)),
  next: () => page.step(1),
  bulk: () => decideMany(page),
  playClip: whenOpen(() => player.play(clipOf(page.card, page.chosen))),
  playAsked: whenOpen(() => player.play(parsePeriod(page.card.currentPoint))),
  showRefused: () => refusedEdits.openFirst(),
  keepMine: () => refusedEdits.keepMine(),
  discardMine: () => refusedEdits.discardMine(),
  keys: () => byId("keys").showModal(),
};

const onDigit = (index) => whenOpen(({ shiftKey }) => (shiftKey ? optionEditor.swap(index) : optionEditor.play(index)));
const editChosen = () => focusEnd(byId("options").querySelector("[aria-current] textarea") ?? byId("question"));
const swapChosen = () =>
  page.chosen === undefined ? toast("Choose the clip to swap with its digit.") : swapMember(page, page.chosen);
const keys = {
  ...player.pane.keys,
  ...Object.fromEntries(Array.from({ length: 9 }, (_, index) => [index + 1, noRepeat(onDigit(index))])),
  0: actions.playAsked,
  a: noRepeat(actions.accept),
  r: noRepeat(actions.reject),
  g: noRepeat(actions.regenerate),
  z: noRepeat(actions.undo),
  "Ctrl+z": noRepeat(actions.undo),
  j: actions.next,
  s: actions.next,
  k: () => page.step(-1),
  e: whenKeyShown(() => focusEnd(byId("question"))),
  w: noRepeat(whenKeyShown(() => (page.card.members ? swapChosen() : byId("write").elements.text.focus()))),
  c: whenKeyShown(() => byId("comment").elements.text.focus()),
  h: whenKeyShown(() => {
    byId("history").focus();
    byId("history").scrollIntoView();
  }),
  i: whenOpen(() => optionEditor.moveToPlayhead()),
  p: actions.playClip,
  " ": whenOpen(() => player.playback.toggle()),
  Enter: noRepeat(whenOpen(() => (page.card.hidden ? actions.answer() : editChosen()))),
  Escape: whenOpen(() => page.choose(undefined)),
  ArrowUp: whenOpen(() => optionEditor.step(-1)),
  ArrowDown: whenOpen(() => optionEditor.step(1)),
  ArrowLeft: whenOpen(({ shiftKey }) => optionEditor.nudge(shiftKey ? -10 : -1)),
  ArrowRight: whenOpen(({ shiftKey }) => optionEditor.nudge(shiftKey ? 10 : 1)),
  m: noRepeat(() => page.setAnswerFirst(!page.answerFirst.value)),
  f: () => byId("filters").elements.recording.focus(),
  x: () => page.queue.mark(page.id),
  b: noRepeat(actions.bulk),
  u: actions.showRefused,
};
bindKeys(keys, runAction);

element.addEventListener("click", (event) => {
  const { target, detail: byPointer } = event;
  // A clicked control that kept the focus would take the page's shortcut keys.
  if (byPointer) target.closest("button, a, summary, [type=checkbox], [readonly]")?.blur();
  const name = target.closest("[data-act]")?.dataset.act;
  // The second half of a double click would send a change twice, or accept the next item unseen.
  if (event.detail > 1 && !["next", "undo"].includes(name)) return;
  if (actions[name]) runAction(actions[name], event);
  else if (target.closest("#candidates button")) optionEditor.swap(indexIn("candidates", target));
  else if (target.closest(".thumbnail")) optionEditor.play(indexIn("options", target));
  else if (target.closest("#options li")) optionEditor.choose(indexIn("options", target));
});
element.addEventListener("keydown", (event) => {
  const { target, key } = event;
  const leaves = key === "Escape" || (key === "Enter" && !target.matches("[name=text]"));
  if (!leaves || event.isComposing || !target.matches("input, textarea, select")) return;
  event.preventDefault();
  if (key === "Escape" && target.matches("textarea")) draft.discard();
  target.blur();
});

byId("question").addEventListener("input", ({ target }) => draft.set({ question: target.value }));
byId("options").addEventListener("input", ({ target }) =>
  draft.setOption(indexIn("options", target), typedOption(page.card, target.value)),
);
byId("options").addEventListener("focusin", ({ target }) => optionEditor.choose(indexIn("options", target)));
// A move that waits to be saved is saved on the way in, so that Escape cancels only what is typed.
for (const type of ["focusin", "focusout"]) {
  byId("wording").addEventListener(type, ({ target }) => target.matches("textarea") && draft.commit());
}

/** `send` returns false to leave the text where it is. */
function onSubmitText(form, send) {
  form.addEventListener("input", ({ target }) => draft.keepUnsent(form.id, target.value));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const { text } = form.elements;
    if (text.value.trim() && send(text.value.trim()) === false) return;
    form.reset();
    draft.keepUnsent(form.id, "");
    text.blur();
  });
}
onSubmitText(byId("write"), (text) => optionEditor.write(text));
onSubmitText(byId("comment"), (text) => page.cards.change(page.card, { kind: "comment", text }));

byId("filters").addEventListener("change", ({ target }) => {
  if (target.dataset.byPointer) target.blur();
  runAction(() => page.loadQueue({ stay: false }));
});
byId("filters").addEventListener("pointerdown", ({ target }) => Object.assign(target.dataset, { byPointer: "yes" }));
byId("filters").addEventListener("keydown", ({ target }) => delete target.dataset.byPointer);
byId("answer-first").addEventListener("change", ({ target }) => {
  target.blur();
  runAction(() => page.setAnswerFirst(target.checked));
});

document.body.addEventListener("changed", () => page.refetch());
window.addEventListener("focus", () => page.refetch());
window.addEventListener("pagehide", () => draft.commit());
runAction(() => page.start(element.dataset.item));
