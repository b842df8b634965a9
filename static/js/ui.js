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

/** Call `actions[key]` on plain key presses outside text fields. Digits go by their place on the keyboard. */
export function bindKeys(actions) {
  const onKey = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.closest("input, textarea, select, dialog")) return;
    if (event.key === " " && event.target.closest("button:focus-visible")) return;
    const digit = event.code.match(/^Digit(\d)$/)?.[1];
    const action = actions[digit] ?? actions[event.key] ?? actions[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action(event);
  };
  // Capturing keeps a focused video from acting on the same key.
  document.addEventListener("keydown", onKey, { capture: true });
}

/** Have the page's live region fetch itself again. */
export function refresh() {
  document.body.dispatchEvent(new Event("changed"));
}
