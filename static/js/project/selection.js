// The ticked recordings. They are kept for the tab, so they last through pages, filters and refreshes.

import { byId } from "../ui.js";

const element = (/** @type {string} */ id) => /** @type {HTMLElement} */ (byId(id));

const KEY = `selection:${location.pathname}`;
let selected = new Set(sessionStorage.getItem(KEY)?.split(" "));
/** @type {HTMLInputElement | undefined} */
let lastTicked;

/** @param {"all" | "matching"} which */
function idsOf(which) {
  return byId("recording-ids")?.dataset[which]?.split(" ").filter(Boolean) ?? [];
}

function rowBoxes() {
  return [.../** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll("tbody .tick input"))];
}

/**
 * @param {Iterable<string>} ids
 * @param {boolean} ticked
 */
function tick(ids, ticked) {
  for (const id of [...ids]) ticked ? selected.add(id) : selected.delete(id);
  show();
}

function show() {
  // Someone may have deleted a recording meanwhile.
  selected = new Set(idsOf("all").filter((id) => selected.has(id)));
  sessionStorage.setItem(KEY, [...selected].join(" "));
  const boxes = rowBoxes();
  for (const box of boxes) box.checked = selected.has(box.value);
  const here = boxes.filter((box) => box.checked).length;
  const all = here === boxes.length;
  Object.assign(byId("tick-page") ?? {}, { checked: all, indeterminate: here > 0 && !all });
  showBar(selected.size - here);
}

/** @param {number} elsewhere */
function showBar(elsewhere) {
  const matching = idsOf("matching");
  const status = element("selected-count");
  const count = `${selected.size} selected${elsewhere ? `, ${elsewhere} not on this page` : ""}`;
  if (status.textContent !== count) status.textContent = count;
  element("selection").hidden = !selected.size;
  element("select-matching").hidden = matching.every((id) => selected.has(id));
  element("select-matching").textContent = `Select all ${matching.length}`;
  /** @param {string} value */
  const field = (value) => Object.assign(document.createElement("input"), { type: "hidden", name: "recording", value });
  element("selected-ids").replaceChildren(...[...selected].map(field));
}

/**
 * With Shift, the rows since the last tick follow this one.
 * @param {HTMLInputElement} box
 * @param {boolean} isRange
 */
function rowsMeantBy(box, isRange) {
  const boxes = rowBoxes();
  if (box.id === "tick-page") return boxes;
  const [here, before] = [boxes.indexOf(box), isRange && lastTicked ? boxes.indexOf(lastTicked) : -1];
  lastTicked = box;
  return before < 0 ? [box] : boxes.slice(Math.min(here, before), Math.max(here, before) + 1);
}

export function startSelection() {
  element("live").addEventListener("click", ({ target, shiftKey }) => {
    if (!(target instanceof HTMLInputElement)) return;
    const ids = rowsMeantBy(target, shiftKey).map((box) => box.value);
    tick(ids, target.checked);
  });
  element("select-matching").addEventListener("click", () => {
    tick(idsOf("matching"), true);
    element("select-none").focus();
  });
  element("select-none").addEventListener("click", () => {
    tick(selected, false);
    byId("tick-page")?.focus({ preventScroll: true });
  });
  document.addEventListener("htmx:after:settle", show);
  show();
}
