let toastTimer;

export function toast(message, { bad = false } = {}) {
  const element = document.getElementById("toast");
  element.textContent = message;
  element.classList.toggle("bad", bad);
  element.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(
    () => {
      element.hidden = true;
    },
    bad ? 10_000 : 3000,
  );
}

export function fromTemplate(id) {
  return document.getElementById(id).content.firstElementChild.cloneNode(true);
}

/**
 * Call `actions[key]` on key presses outside text fields. A key may begin "Ctrl+", which is also Cmd, or "Alt+".
 * Digits go by their place on the keyboard.
 */
export function bindKeys(actions) {
  const onKey = (event) => {
    if (event.target.closest("input, textarea, select, dialog")) return;
    if ([" ", "Enter"].includes(event.key) && event.target.closest(":is(button, a):focus-visible")) return;
    const names = [event.code.match(/^Digit(\d)$/)?.[1], event.key, event.key.toLowerCase()];
    // Many keyboards need Alt for their brackets.
    const candidates = event.altKey && /^[[\]{}]$/.test(event.key) ? [event.key] : names.map(withModifier(event));
    const action = candidates.map((name) => actions[name]).find(Boolean);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action(event);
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

/** A function that has `action` done once, after the next frame has been painted. */
export function afterPaint(action) {
  let due = false;
  const run = () => {
    due = false;
    action();
  };
  return () => {
    if (!due) requestAnimationFrame(() => setTimeout(run));
    due = true;
  };
}

/** Let files be dropped anywhere on the page. */
export function takeDrops(take) {
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  document.addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    document.body.classList.remove("dropping");
    if (event.dataTransfer.files.length) take(event.dataTransfer.files);
  });
}
