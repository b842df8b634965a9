// The dialog that shows one label's guidelines at a time. Any element with `data-guideline` opens it at that label.

/**
 * Returns a function that opens it at a label, or else where it was last.
 * @param {HTMLDialogElement} dialog
 */
export function setUpGuidelines(dialog) {
  const tabs = [...dialog.querySelectorAll("nav button")];
  const pages = [...dialog.querySelectorAll("article")];
  let shown = 0;

  /** @param {number} index */
  function show(index) {
    if (pages[index]) shown = index;
    for (const [at, page] of pages.entries()) page.hidden = at !== shown;
    for (const [at, tab] of tabs.entries()) tab.ariaCurrent = String(at === shown);
    if (!dialog.open) dialog.showModal();
    pages[shown].focus();
  }

  /** @param {string} [name] */
  const open = (name) => show(pages.findIndex((page) => page.dataset.name === name));

  document.addEventListener("click", ({ target }) => {
    const opener = /** @type {Element} */ (target).closest("[data-guideline]");
    if (opener instanceof HTMLElement) open(opener.dataset.guideline);
  });
  dialog.addEventListener("keydown", ({ key, code, ctrlKey, metaKey, altKey, repeat }) => {
    if (ctrlKey || metaKey || altKey || repeat) return;
    const digit = code.match(/^Digit(\d)$/)?.[1] ?? key.match(/^\d$/)?.[0];
    if (digit === "0") dialog.close();
    else if (digit) show(Number(digit) - 1);
  });
  return open;
}
