// @ts-nocheck
// The import page. Any change asks for a new preview, and only what was last previewed can be imported.

import { onFileDrop, toast } from "./ui.js";

const TYPING_MS = 400;
const form = document.getElementById("import");
const preview = document.getElementById("preview");
const { files, name, recording } = form.elements;
let previewTimer;
let focusedId;

function showBusy(busy) {
  if (busy && preview.contains(document.activeElement)) focusedId = document.activeElement.id;
  preview.inert = busy;
  document.getElementById("reading").hidden = !busy;
}

function requestPreview(delay = 0) {
  clearTimeout(previewTimer);
  if (!files.files.length) return;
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
preview.addEventListener("change", ({ target }) => {
  // The choice is kept outside the preview, so that a corrected file does not come in as spans.
  if (target.id === "as-suggestions") form.elements.as_suggestions.value = target.checked;
  requestPreview();
});
recording.addEventListener("change", () => requestPreview());
name.addEventListener("input", () => requestPreview(TYPING_MS));
form.addEventListener("submit", (event) => event.preventDefault());

form.addEventListener("htmx:before:request", () => showBusy(true));
form.addEventListener("htmx:after:request", ({ target, detail: { ctx } }) => {
  showBusy(false);
  if (target === form && ctx.response.status >= 400) preview.replaceChildren();
});
form.addEventListener("htmx:error", () => showBusy(false));
form.addEventListener("htmx:after:settle", () => {
  preview.querySelector(focusedId ? `#${focusedId}` : "[data-stored] .primary")?.focus();
  focusedId = undefined;
});

onFileDrop((dropped) => {
  files.files = dropped;
  previewNewFiles();
});
