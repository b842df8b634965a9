// @ts-nocheck
// The options, and the candidates that could take a distractor's place.

import { byId, setRowCount } from "../ui.js";
import { isBlanked, optionFromLabel, optionLabel, parsePeriod, periodAt, periodLabel, periodsOf } from "./periods.js";

export const optionName = ({ members }, index) => `${members ? "Answer" : "Option"} ${index + 1}`;

function optionRole({ hidden, members }, index) {
  if (members) return `Clip ${index + 1}`;
  if (hidden) return "";
  return index ? "Distractor" : "Correct answer";
}

/** What was typed in an option's field, as it is stored. Among prose options, "10-20" is no time. */
export function typedOption({ options }, text) {
  return options.some(parsePeriod) ? optionFromLabel(text) : text;
}

export function unusedCandidates({ candidates = [], options }) {
  return candidates.filter(({ text }) => !options.includes(text));
}

export const swapTarget = ({ options }, chosen) => chosen || options.length - 1;

/** An unchanged value is not set again, because that would move the caret. */
export function setField(field, value, readOnly) {
  if (field.value !== value) field.value = value;
  field.readOnly = readOnly;
  field.parentElement.dataset.text = value;
}

export function showOptions(card, chosen, pictures) {
  const rows = setRowCount(byId("options"), "option", card.options.length);
  for (const [index, text] of card.options.entries()) {
    const [row, name, period] = [rows[index], optionName(card, index), periodAt(card, index)];
    const part = (selector) => row.querySelector(selector);
    const [field, role] = [part("textarea"), optionRole(card, index)];
    const candidate = index ? card.candidates?.find((each) => each.text === text) : undefined;
    row.classList.toggle("answer", !card.hidden && !card.members && !index);
    row.ariaCurrent = index === chosen ? "true" : null;
    part("kbd").textContent = index + 1;
    part("strong").textContent = role;
    part("time").textContent = card.members && period ? periodLabel(period) : "";
    Object.assign(part(".origin"), { textContent: candidate?.origin ?? "", title: candidate?.origin ?? "" });
    field.ariaLabel = role && !card.members ? `${name}: ${role}` : name;
    const isBeingTyped = field === document.activeElement && typedOption(card, field.value) === text;
    setField(field, isBeingTyped ? field.value : optionLabel(text), card.hidden);
    const ariaLabel = `Play ${card.members ? role : name}`;
    Object.assign(part(".thumbnail"), { hidden: !period || !card.recording.pictured, ariaLabel });
    part("canvas").classList.toggle("blanked", Boolean(period) && isBlanked(card, (period.start + period.end) / 2));
    if (period) pictures.draw(part("canvas"), period);
    showMember(row, card.members?.[index], index);
  }
}

/** `member` is null where a broken set has no clip for this answer, and undefined outside a set. */
function showMember(row, member, place) {
  const [said, act] = row.querySelectorAll("dd");
  for (const [term, text] of [
    [said, member?.quote],
    [act, member?.act],
  ]) {
    term.textContent = text ?? "";
    term.hidden = term.previousElementSibling.hidden = !text;
  }
  const missing = member === null;
  const badge = { hidden: !missing && !member?.stale, textContent: missing ? "Missing" : "Stale" };
  Object.assign(row.querySelector(".badge"), badge, { className: `badge ${missing ? "bad" : "warn"}` });
  const [button, verb] = [row.querySelector("[data-act=swap]"), missing ? "Choose" : "Swap"];
  Object.assign(button, { textContent: `${verb}…`, ariaLabel: `${verb} clip ${place + 1}` });
  button.dataset.place = place;
}

export function showCandidates(card, chosen) {
  const candidates = unusedCandidates(card);
  const rows = setRowCount(byId("candidates"), "candidate", candidates.length);
  for (const [index, { text, origin }] of candidates.entries()) {
    const row = rows[index];
    row.querySelector("kbd").textContent = index < 9 ? `⇧${index + 1}` : "";
    row.querySelector("bdi").textContent = optionLabel(text);
    row.querySelector("small").textContent = origin;
  }
  byId("spare").hidden = card.options.length < 2 || Boolean(card.members);
  byId("target").textContent = optionName(card, swapTarget(card, chosen)).toLowerCase();
  byId("write").elements.text.placeholder = periodsOf(card.options) ? "Type a start, such as 12:30" : "Write a new one";
}
