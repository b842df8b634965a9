// @ts-nocheck
import { slicePoints } from "../studio/text.js";
import { comparePositions, extentOf } from "../studio/text-ranges.js";
import { formatPeriod } from "../time.js";
import { afterPaint, byId, formatCount, formatNumber, fromTemplate, setCssHighlight, toast } from "../ui.js";
import { compareLayers, settlementEdit, wasGiven } from "./differences.js";

const BATCH_SIZE = 500; // agreements per edit, since the server limits an edit's size

/** Steps through the differences between the layers. Returns its key bindings, and a strip row for each layer. */
export function setUpAdjudication(labelling, transcript) {
  const { contents: layers, history, player, scheme } = labelling;
  const columns = [...byId("layers").children];
  const annotators = columns.map((column) => column.dataset).filter(({ layer }) => layer);
  let [agreements, differences, current] = [[], [], 0];
  const spansOf = ({ claims, agreed }) => [...claims, ...agreed].flatMap((claim) => claim.spans);

  function update() {
    const names = annotators.map(({ layer }) => layer);
    const shown = differences[current] ? spansOf(differences[current]).map(({ id }) => id) : [];
    ({ agreements, differences } = compareLayers(layers, names));
    // A colleague may add or settle an earlier difference. The next key must still mean the one in view.
    showDifferenceWith(shown);
  }

  function showDifferenceWith(spanIds) {
    const index = differences.findIndex((group) => spansOf(group).some(({ id }) => spanIds.includes(id)));
    current = index < 0 ? Math.min(current, Math.max(0, differences.length - 1)) : index;
    show();
  }

  function show() {
    const group = differences[current];
    const emptyStatus = agreements.length ? "No differences" : "Everything is settled";
    const number = `Difference ${current + 1} of ${formatNumber(differences.length)}`;
    byId("standing").textContent = group ? number : emptyStatus;
    byId("take-agreed").hidden = !agreements.length;
    const count = formatCount(agreements.length, "span");
    const isAlone = ({ claims }) => claims.length < annotators.length;
    byId("take-agreed").firstElementChild.textContent =
      `Take the ${count} ${agreements.some(isAlone) ? "that nobody disputes" : "in agreement"}`;
    for (const id of ["layers", "take-everyones", "next-difference"]) byId(id).hidden = !group;
    const whole = group && coveringRange(spansOf(group));
    for (const column of group ? columns : []) {
      const own = spansOf(group).filter(({ layer = "" }) => layer === column.dataset.layer);
      const isGiven = (claim) => wasGiven(layers, column.dataset.layer, claim);
      column.classList.toggle("not-given", ![...group.claims, ...group.agreed].some(isGiven));
      column.querySelector("ul").replaceChildren(...own.map((span) => renderSpan(span, whole)));
    }
    setCssHighlight("difference", whole ? [transcript.range(whole)] : [], -2);
  }

  function coveringRange(spans) {
    const textRanges = spans.flatMap(({ extent }) => layers.textRangeOf(extent) ?? []);
    const [froms, tos] = ["from", "to"].map((bound) => textRanges.map((each) => each[bound]).sort(comparePositions));
    return textRanges.length ? { from: froms[0], to: tos.at(-1) } : undefined;
  }

  /** Shows a span's quote between the surrounding words that other annotators' spans cover. */
  function renderSpan({ labels, extent, note, reference, deleted }, whole) {
    const [item, own] = [fromTemplate("claim"), layers.textRangeOf(extent)];
    const [before, words, after] = item.querySelector("p").children;
    item.className = `hue-${scheme.hue(labels[0])}`;
    item.querySelector(".tags").append(...scheme.chips(labels));
    words.textContent = elideMiddle(extent.quote) || `Silent, ${formatPeriod(extent.start, extent.end)}`;
    if (own)
      [before.textContent, after.textContent] = [text(whole.from, own.from), text(own.to, whole.to)].map(elideMiddle);
    const about = reference.length ? `About ${formatPeriod(...reference)}.` : "";
    item.querySelector("small").textContent = deleted ? "Deleted since it was settled." : `${about} ${note}`.trim();
    item.classList.toggle("deleted", deleted);
    return item;
  }

  function text(from, to) {
    if (from.line === to.line) return slicePoints(from.line.text, from.offset, to.offset);
    return extentOf(layers.lines, { from, to }).quote;
  }

  function seekToCurrent() {
    const [first] = differences[current] ? spansOf(differences[current]) : [];
    labelling.deselect();
    if (first) player.seek(first.extent.start, layers.textRangeOf(first.extent)?.from);
  }

  function step(by) {
    if (!differences.length) return;
    current = (current + by + differences.length) % differences.length;
    show();
    seekToCurrent();
  }

  function settle(pick) {
    const group = differences[current];
    if (group && history.do(settlementEdit(layers, group, pick(group)), "the ruling")) seekToCurrent();
  }

  function takeAgreements() {
    const all = agreements.map((group) => settlementEdit(layers, group, group.claims.slice(0, 1)));
    for (let start = 0; start < all.length; start += BATCH_SIZE) {
      const batch = all.slice(start, start + BATCH_SIZE);
      const [spans, rulings] = [batch.flatMap((edit) => edit.spans), batch.flatMap((edit) => edit.rulings)];
      if (!history.do({ spans, rulings }, "taking what agrees")) return;
    }
    if (all.length) toast(`Took ${formatCount(all.length, "span")}.`);
  }

  const actions = new Map([
    [byId("take-agreed"), takeAgreements],
    [byId("take-everyones"), () => settle(({ claims }) => claims)],
    [byId("next-difference"), ({ shiftKey }) => step(shiftKey ? -1 : 1)],
  ]);
  for (const column of columns) {
    const { layer } = column.dataset;
    const pick = ({ claims, agreed }) => (layer ? claims.filter((claim) => claim.layer === layer) : agreed);
    actions.set(column.querySelector("button"), () => settle(pick));
  }
  for (const [button, action] of actions) button.addEventListener("click", action);
  layers.addEventListener("spans", update);
  history.addEventListener("step", ({ detail: { rulings = [] } }) => {
    showDifferenceWith(rulings.map(({ span_id }) => span_id));
  });
  layers.addEventListener("spans", afterPaint(seekToCurrent), { once: true });

  const barOf = ({ id, labels, extent }) => ({ ...extent, id, text: `${labels.join(" + ")} ${extent.quote}` });
  const spansIn = (layer) => layers.annotatorSpans.filter((span) => span.layer === layer);
  const byStart = (a, b) => a.start - b.start;
  const barsOf = (layer) => spansIn(layer).map(barOf).sort(byStart);
  return {
    keys: Object.fromEntries([...actions].map(([button, action]) => [button.dataset.key, action])),
    rows: () => annotators.map(({ layer, name }) => ({ name, bars: barsOf(layer), fixed: true })),
  };
}

/** Annotators differ at the ends of a quote, and the transcript shows all of it. */
function elideMiddle(text) {
  return text.replace(/^( ?(?:\S+ ){4})(?:\S+ ){2,}((?:\S+ ){3}\S+ ?)$/, "$1… $2");
}
