// @ts-nocheck
// Small helpers for the DOM, and for the numbers that pages show.

const childKeys = new WeakMap();
let toastTimer;

export function toast(message, { bad = false } = {}) {
  const element = byId("toast");
  element.textContent = message;
  element.classList.toggle("bad", bad);
  element.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.toggleAttribute("hidden", true), bad ? 10_000 : 3000);
}

export function fromTemplate(id) {
  return document.getElementById(id).content.firstElementChild.cloneNode(true);
}

/**
 * Call `actions[key]` on key presses outside text fields. A key may begin "Ctrl+", which is also Cmd, or "Alt+".
 * Digits go by their place on the keyboard. A page may pass `run` to catch its actions' errors.
 */
export function bindKeys(actions, run = (action, event) => action(event)) {
  const onKey = (event) => {
    // A closed dialog keeps the focus until the next frame, which a quick key can come before.
    const focused = event.target.closest("dialog:not([open])") ? document.body : event.target;
    // An open dialog loses the focus when the control that had it is removed.
    if (focused.closest("input, textarea, select, dialog") || document.querySelector("dialog:modal")) return;
    if ([" ", "Enter"].includes(event.key) && focused.closest(":is(button, a, summary):focus-visible")) return;
    const names = [event.code.match(/^Digit(\d)$/)?.[1], event.key, event.key.toLowerCase()];
    // Many keyboards need Alt for their brackets.
    const candidates = event.altKey && /^[[\]{}]$/.test(event.key) ? [event.key] : names.map(withModifier(event));
    const action = candidates.map((name) => actions[name]).find(Boolean);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    run(action, event);
  };
  // Capturing keeps a focused video from acting on the same key.
  document.addEventListener("keydown", onKey, { capture: true });
}

function withModifier({ ctrlKey, metaKey, altKey }) {
  return (name) => `${ctrlKey || metaKey ? "Ctrl+" : ""}${altKey ? "Alt+" : ""}${name}`;
}

/** Have the page's live region fetch itself again. */
export function refresh() {
  document.body.dispatchEvent(new Event("changed"));
}

export function byId(id) {
  return document.getElementById(id);
}

/** Returns a function that schedules `action` to run once, after the next frame has been painted. */
export function afterPaint(action) {
  let scheduled = false;
  const run = () => {
    scheduled = false;
    action();
  };
  return () => {
    if (!scheduled) requestAnimationFrame(() => setTimeout(run));
    scheduled = true;
  };
}

export function onFileDrop(onDrop) {
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  document.addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    document.body.classList.remove("dropping");
    if (event.dataTransfer.files.length) onDrop(event.dataTransfer.files);
  });
}

/** Unlike `replaceChildren`, this leaves alone the children that stay, with their focus and selection. */
export function setChildren(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = child.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

/** Children are reused, so that none is swapped from under the focus or the pointer. */
export function setRowCount(list, templateId, count) {
  while (list.children.length < count) list.append(fromTemplate(templateId));
  while (list.children.length > count) list.lastElementChild.remove();
  return list.children;
}

export function formatCount(count, noun) {
  return `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** This avoids `toLocaleString`, whose first call takes 30 ms. */
export function formatNumber(number) {
  return String(number).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** Paint ranges with the style `::highlight(name)`, in place of those that had it. */
export function setCssHighlight(name, ranges, priority = 0) {
  if (ranges.length) CSS.highlights.set(name, Object.assign(new Highlight(...ranges), { priority }));
  else CSS.highlights.delete(name);
}

/**
 * Give `parent` one child for each item, in order. A child whose item is unchanged stays where it is, and so keeps
 * the focus and a click that has begun.
 */
export function renderKeyed(parent, items, build) {
  const unused = Map.groupBy(parent.children, (child) => childKeys.get(child));
  const children = items.map((item) => {
    const key = JSON.stringify(item);
    const child = unused.get(key)?.shift() ?? build(item);
    childKeys.set(child, key);
    return child;
  });
  setChildren(parent, children);
  return children;
}

/** An element and the descendants that it names with `data-part`. */
export function partsOf(element) {
  const named = [...element.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, part]);
  return { element, ...Object.fromEntries(named) };
}

export function formatBytes(bytes) {
  if (bytes < 1e6) return `${Math.ceil(bytes / 1e3)} kB`;
  return bytes >= 1e9 ? `${(bytes / 1e9).toFixed(1)} GB` : `${(bytes / 1e6).toFixed(1)} MB`;
}
