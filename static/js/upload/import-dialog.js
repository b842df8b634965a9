// Documents that are dropped on a project's page are imported in a dialog, since leaving would end its uploads.

import { setUpImportForm } from "../import-form.js";
import { byId, refresh } from "../ui.js";

/** @type {{ ajax(method: string, url: string, options: object): Promise<void> }} */
const htmx = Reflect.get(window, "htmx");
const dialog = /** @type {HTMLDialogElement} */ (byId("import-dialog"));

/** @param {File[]} files */
export async function offerImport(files) {
  // The form is fetched each time, because it lists the recordings.
  const target = /** @type {HTMLElement} */ (dialog.querySelector("[data-form]"));
  target.replaceChildren();
  dialog.showModal();
  await htmx.ajax("GET", String(dialog.dataset.url), { source: target, target, select: "#import" });
  const form = target.querySelector("form");
  if (form) setUpImportForm(form)(files);
  else dialog.close();
}

// The form's links back to the project lead to the page that is behind it.
dialog.addEventListener("click", (event) => {
  if (/** @type {HTMLElement} */ (event.target).closest("a")?.pathname !== location.pathname) return;
  event.preventDefault();
  dialog.close();
});
dialog.addEventListener("close", () => {
  if (dialog.querySelector("[data-stored]")) byId("left-out")?.remove();
  refresh();
});
