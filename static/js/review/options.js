// The options, and the candidates that could take a distractor's place.

import { byId } from "../ui.js";
import { onTheClock, parse, periodsOf } from "./periods.js";
import { rowsOf } from "./rows.js";

export function nameOf({ hidden, options }, index) {
  if (hidden) return `Option ${options.length > 26 ? index + 1 : String.fromCharCode(65 + index)}`;
  return index ? `Distractor ${index}` : "Correct answer";
}

export function spareOf({ candidates = [], options }) {
  return candidates.filter(({ text }) => !options.includes(text));
}

/** The distractor that a swap replaces. */
export const targetOf = ({ options }, chosen) => chosen || options.length - 1;

/** Setting a field to what it holds would move the caret. */
export function fill(field, value, readOnly) {
  if (field.value !== value) field.value = value;
  field.readOnly = readOnly;
}

export function showOptions(card, chosen, pictures) {
  const [rows, periods] = [rowsOf(byId("options"), "option", card.options.length), periodsOf(card.options)];
  for (const [index, text] of card.options.entries()) {
    const [row, name] = [rows[index], nameOf(card, index)];
    const part = (selector) => row.querySelector(selector);
    const candidate = index ? card.candidates?.find((each) => each.text === text) : undefined;
    row.classList.toggle("answer", !card.hidden && !index);
    row.ariaCurrent = index === chosen ? "true" : null;
    part("kbd").textContent = index + 1;
    part("strong").textContent = name;
    part("time").textContent = periods ? onTheClock(periods[index]) : "";
    Object.assign(part(".origin"), { textContent: candidate?.source ?? "", title: candidate?.origin ?? "" });
    part("textarea").ariaLabel = name;
    fill(part("textarea"), text, card.hidden);
    Object.assign(part(".thumbnail"), { hidden: !periods || !card.recording.pictured, ariaLabel: `Play ${name}` });
    if (periods) pictures.draw(part("canvas"), periods[index]);
  }
}

export function showCandidates(card, chosen) {
  const spare = spareOf(card);
  const rows = rowsOf(byId("candidates"), "candidate", spare.length);
  for (const [index, { text, source, origin }] of spare.entries()) {
    const [row, period] = [rows[index], parse(text)];
    row.querySelector("kbd").textContent = index < 9 ? `⇧${index + 1}` : "";
    row.querySelector("bdi").textContent = period ? onTheClock(period) : text;
    row.querySelector("small").textContent = `${source} · ${origin}`;
  }
  byId("spare").hidden = card.options.length < 2;
  byId("target").textContent = nameOf(card, targetOf(card, chosen)).toLowerCase();
  byId("write").elements.text.placeholder = periodsOf(card.options) ? "Type a start, such as 12:30" : "Write one";
}
