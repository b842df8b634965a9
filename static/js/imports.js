// The import page. Any change asks for a new preview, and only what was last previewed can be imported.

import { takeDrops, toast } from "./ui.js";

const TYPING_MS = 400;
const form = document.getElementById("import");
const preview = document.getElementById("preview");
const { files, name, recording } = form.elements;
let typing;

function showBusy(busy) {
  preview.inert = busy;
  document.getElementById("reading").hidden = !busy;
}

function ask(delay = 0) {
  clearTimeout(typing);
  if (!files.files.length) return;
  const most = Number(form.dataset.mostBytes);
  if ([...files.files].reduce((size, file) => size + file.size, 0) >= most) {
    files.value = "";
    preview.replaceChildren();
    return toast(`Files may come to ${most / 2 ** 20} MB. Video goes to “Upload a recording”.`, { bad: true });
  }
  showBusy(true);
  typing = setTimeout(() => form.dispatchEvent(new Event("preview")), delay);
}

// Otherwise a file that has been mended, and is chosen again, would count as no change.
files.addEventListener("click", () => {
  files.value = "";
  preview.querySelector(".import-confirm")?.remove();
});
files.addEventListener("change", () => ask());
recording.addEventListener("change", () => ask());
name.addEventListener("input", () => ask(TYPING_MS));
form.addEventListener("submit", (event) => event.preventDefault());

form.addEventListener("htmx:before:request", () => showBusy(true));
form.addEventListener("htmx:after:request", ({ target, detail: { ctx } }) => {
  showBusy(false);
  if (target === form && ctx.response.status >= 400) preview.replaceChildren();
});
form.addEventListener("htmx:error", () => showBusy(false));
form.addEventListener("htmx:after:settle", () => preview.querySelector("[data-stored] .primary")?.focus());

takeDrops((dropped) => {
  files.files = dropped;
  ask();
});
