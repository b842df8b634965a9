// Downloads the selection's items. A form that the browser sent itself would leave the page to show a refusal.

import { throwUnreachable } from "../api.js";
import { toast } from "../ui.js";

/** @param {HTMLFormElement} form */
async function download(form) {
  const response = await fetch(form.action, { method: "POST", body: new FormData(form) }).catch(throwUnreachable);
  if (!response.ok) throw new Error(await response.text());
  const href = URL.createObjectURL(await response.blob().catch(throwUnreachable));
  Object.assign(document.createElement("a"), { href, download: form.dataset.fileName }).click();
  URL.revokeObjectURL(href);
}

/** @param {HTMLFormElement} form */
export function startExport(form) {
  let isBusy = false;
  // A small export can end between the halves of a double click.
  form.addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    await download(form).catch((error) => toast(error.message, { bad: true }));
    isBusy = false;
  });
}
