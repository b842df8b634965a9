// @ts-nocheck
// The options, and the candidates that could take a distractor's place.

import { byId, setRowCount } from "../ui.js";
import { parsePeriod, periodLabel, periodsOf } from "./periods.js";

export function optionName({ hidden, options }, index) {
  if (hidden) return `Option ${options.length > 26 ? index + 1 : String.fromCharCode(65 + index)}`;
  return index ? `Distractor ${index}` : "Correct answer";
}

export function unusedCandidates({ candidates = [], options }) {
  return candidates.filter(({ text }) => !options.includes(text));
}

export const swapTarget = ({ options }, chosen) => chosen || options.length - 1;

/** An unchanged value is not set again, because that would move the caret. */
export function setField(field, value, readOnly) {
  if (field.value !== value) field.value = value;
  field.readOnly = readOnly;
}

export function showOptions(card, chosen, pictures) {
  const [rows, periods] = [setRowCount(byId("options"), "option", card.options.length), periodsOf(card.options)];
  for (const [index, text] of card.options.entries()) {
    const [row, name] = [rows[index], optionName(card, index)];
    const part = (selector) => row.querySelector(selector);
    const candidate = index ? card.candidates?.find((each) => each.text === text) : undefined;
    row.classList.toggle("answer", !card.hidden && !index);
    row.ariaCurrent = index === chosen ? "true" : null;
    part("kbd").textContent = index + 1;
    part("strong").textContent = name;
    part("time").textContent = periods ? periodLabel(periods[index]) : "";
    Object.assign(part(".origin"), { textContent: candidate?.source ?? "", title: candidate?.origin ?? "" });
    part("textarea").ariaLabel = name;
    setField(part("textarea"), text, card.hidden);
    Object.assign(part(".thumbnail"), { hidden: !periods || !card.recording.pictured, ariaLabel: `Play ${name}` });
    if (periods) pictures.draw(part("canvas"), periods[index]);
  }
}

export function showCandidates(card, chosen) {
  const candidates = unusedCandidates(card);
  const rows = setRowCount(byId("candidates"), "candidate", candidates.length);
  for (const [index, { text, source, origin }] of candidates.entries()) {
    const [row, period] = [rows[index], parsePeriod(text)];
    row.querySelector("kbd").textContent = index < 9 ? `⇧${index + 1}` : "";
    row.querySelector("bdi").textContent = period ? periodLabel(period) : text;
    row.querySelector("small").textContent = `${source} · ${origin}`;
  }
  byId("spare").hidden = card.options.length < 2;
  byId("target").textContent = optionName(card, swapTarget(card, chosen)).toLowerCase();
  byId("write").elements.text.placeholder = periodsOf(card.options) ? "Type a start, such as 12:30" : "Write one";
}
