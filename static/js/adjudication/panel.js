import { mark } from "../studio/marks.js";
import { compare, extentOf } from "../studio/stretches.js";
import { counted, cut, grouped } from "../studio/text.js";
import { period } from "../time.js";
import { afterPaint, byId, fromTemplate, toast } from "../ui.js";
import { settling, survey } from "./differences.js";

const AT_ONCE = 500; // agreements in one edit, which has a greatest size

/** Steps through the differences between the layers. Returns its keys, and a row of the strip for each layer. */
export function adjudicate(labelling, transcript) {
  const { contents: layers, history, player, scheme } = labelling;
  const columns = [...byId("layers").children];
  const annotators = columns.map((column) => column.dataset).filter(({ layer }) => layer);
  let [agreements, differences, number] = [[], [], 0];
  const spansOf = ({ claims, agreed }) => [...claims, ...agreed].flatMap((claim) => claim.spans);

  function update() {
    const names = annotators.map(({ layer }) => layer);
    ({ agreements, differences } = survey(layers, names));
    number = Math.min(number, Math.max(0, differences.length - 1));
    show();
  }

  function show() {
    const place = differences[number];
    const otherwise = agreements.length ? "No differences" : "Everything is settled";
    byId("standing").textContent = place ? `Difference ${number + 1} of ${grouped(differences.length)}` : otherwise;
    byId("take-agreed").hidden = !agreements.length;
    byId("take-agreed").firstElementChild.textContent = `Take the ${counted(agreements.length, "span")} in agreement`;
    for (const id of ["layers", "take-everyones", "next-difference"]) byId(id).hidden = !place;
    const whole = place && covering(spansOf(place));
    for (const column of place ? columns : []) {
      const own = spansOf(place).filter(({ layer = "" }) => layer === column.dataset.layer);
      column.querySelector("ul").replaceChildren(...own.map((span) => claimOf(span, whole)));
    }
    mark("difference", whole ? [transcript.range(whole)] : [], -2);
  }

  function covering(spans) {
    const stretches = spans.flatMap(({ extent }) => layers.stretchOf(extent) ?? []);
    const [froms, tos] = ["from", "to"].map((bound) => stretches.map((each) => each[bound]).sort(compare));
    return stretches.length ? { from: froms[0], to: tos.at(-1) } : undefined;
  }

  /** A span, amid the words that the others reach to. */
  function claimOf({ labels, extent, note, reference }, whole) {
    const [item, own] = [fromTemplate("claim"), layers.stretchOf(extent)];
    const [before, words, after] = item.querySelector("p").children;
    item.className = `hue-${scheme.hue(labels[0])}`;
    item.querySelector(".tags").append(...scheme.chips(labels));
    words.textContent = elided(extent.quote) || `Silent, ${period(extent.start, extent.end)}`;
    if (own) [before.textContent, after.textContent] = [text(whole.from, own.from), text(own.to, whole.to)].map(elided);
    item.querySelector("small").textContent = [reference.length ? `About ${period(...reference)}.` : "", note]
      .join(" ")
      .trim();
    return item;
  }

  function text(from, to) {
    return from.line === to.line
      ? cut(from.line.text, from.offset, to.offset)
      : extentOf(layers.lines, { from, to }).quote;
  }

  function visit() {
    const [first] = differences[number] ? spansOf(differences[number]) : [];
    labelling.release();
    if (first) player.seek(first.extent.start, layers.stretchOf(first.extent)?.from);
  }

  function step(by) {
    if (!differences.length) return;
    number = (number + by + differences.length) % differences.length;
    show();
    visit();
  }

  function settle(pick) {
    const place = differences[number];
    if (place && history.do(settling(layers, place, pick(place)), "the ruling")) visit();
  }

  function takeAgreements() {
    const all = agreements.map((place) => settling(layers, place, place.claims.slice(0, 1)));
    for (let start = 0; start < all.length; start += AT_ONCE) {
      const [spans, rulings] = ["spans", "rulings"].map((part) =>
        all.slice(start, start + AT_ONCE).flatMap((each) => each[part]),
      );
      if (!history.do({ spans, rulings }, "taking what agrees")) return;
    }
    if (all.length) toast(`Took ${counted(all.length, "span")}.`);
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
  layers.addEventListener("spans", afterPaint(visit), { once: true });

  const barsOf = (name) =>
    layers.layered
      .filter(({ layer }) => layer === name)
      .map(({ id, labels, extent: { start, end, quote } }) => ({
        id,
        start,
        end,
        text: `${labels.join(" + ")} ${quote}`,
      }))
      .sort((a, b) => a.start - b.start);
  return {
    keys: Object.fromEntries([...actions].map(([button, action]) => [button.dataset.key, action])),
    rows: () => annotators.map(({ layer, name }) => ({ name, bars: barsOf(layer), fixed: true })),
  };
}

/** It is the ends that differ, and the whole is in the transcript. */
function elided(text) {
  return text.replace(/^( ?(?:\S+ ){4})(?:\S+ ){2,}((?:\S+ ){3}\S+ ?)$/, "$1… $2");
}
