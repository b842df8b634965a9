/**
 * Keys that mean something else while `element` has the focus. They are taken before the page's own.
 * @param {HTMLElement} element
 * @param {Record<string, () => void>} actions
 * @param {AbortSignal} [signal] ends the binding
 */
export function bindFocusKeys(element, actions, signal) {
  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    const action = actions[event.key];
    if (!action || event.target !== element || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  };
  window.addEventListener("keydown", onKey, { capture: true, signal });
}
