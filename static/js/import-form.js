// The form that imports files. Any change asks for a new preview, and only what was last previewed can be imported.

import { byId, toast } from "./ui.js";

const TYPING_MS = 400;

/**
 * Returns a function that gives the form some files, as if they had been chosen in it.
 * @param {HTMLFormElement} form
 * @returns {(given: Iterable<File>) => void}
 */
export function setUpImportForm(form) {
  const preview = /** @type {HTMLElement} */ (byId("preview"));
  const reading = /** @type {HTMLElement} */ (byId("reading"));
  const field = (/** @type {string} */ name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
  const [files, name, recording] = ["files", "name", "recording"].map(field);
  let previewTimer = 0;
  /** @type {string | undefined} */
  let focusedId;

  /** @param {boolean} busy */
  function showBusy(busy) {
    if (busy && preview.contains(document.activeElement)) focusedId = document.activeElement?.id;
    preview.inert = busy;
    reading.hidden = !busy;
  }

  function requestPreview(delay = 0) {
    clearTimeout(previewTimer);
    if (!files.files?.length) return;
    const maxBytes = Number(form.dataset.mostBytes);
    if ([...files.files].reduce((size, file) => size + file.size, 0) >= maxBytes) {
      files.value = "";
      preview.replaceChildren();
      return toast(`Files may come to ${maxBytes / 2 ** 20} MB. Video goes to “Upload a recording”.`, { bad: true });
    }
    showBusy(true);
    previewTimer = setTimeout(() => form.dispatchEvent(new Event("preview")), delay);
  }

  // An encoding was chosen for the earlier files, and may not suit these.
  function previewNewFiles() {
    preview.querySelector(".import-encoding")?.remove();
    requestPreview();
  }

  // Clear the field, or choosing the same file again after fixing it would fire no change event.
  files.addEventListener("click", () => {
    files.value = "";
    for (const part of preview.querySelectorAll(".import-confirm, .import-encoding")) part.remove();
  });
  files.addEventListener("change", previewNewFiles);
  preview.addEventListener("change", (event) => {
    const target = /** @type {HTMLInputElement} */ (event.target);
    // The choice is kept outside the preview, so that a corrected file does not come in as spans.
    if (target.id === "as-suggestions") field("as_suggestions").value = String(target.checked);
    requestPreview();
  });
  recording.addEventListener("change", () => requestPreview());
  name.addEventListener("input", () => requestPreview(TYPING_MS));
  form.addEventListener("submit", (event) => event.preventDefault());

  form.addEventListener("htmx:before:request", () => showBusy(true));
  form.addEventListener("htmx:after:request", (event) => {
    const { target, detail } = /** @type {CustomEvent} */ (event);
    showBusy(false);
    if (target === form && detail.ctx.response.status >= 400) preview.replaceChildren();
  });
  form.addEventListener("htmx:error", () => showBusy(false));
  form.addEventListener("htmx:after:settle", () => {
    const next = preview.querySelector(focusedId ? `#${focusedId}` : "[data-stored] .primary");
    if (next instanceof HTMLElement) next.focus();
    focusedId = undefined;
  });

  return (given) => {
    const transfer = new DataTransfer();
    for (const file of given) transfer.items.add(file);
    files.files = transfer.files;
    previewNewFiles();
  };
}
