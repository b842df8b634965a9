// The table of a project's recordings.

import { byId, refresh } from "../ui.js";
import { startExport } from "./export.js";
import { startSelection } from "./selection.js";

const openRow = /** @type {HTMLInputElement} */ (byId("open-row"));
const filters = /** @type {HTMLFormElement} */ (byId("filters"));

/** @param {string} id The recording to open, or nothing to close it. The address keeps it for Back. */
function open(id) {
  openRow.value = id;
  const url = new URL(location.href);
  id ? url.searchParams.set("open", id) : url.searchParams.delete("open");
  history.replaceState(null, "", url);
  refresh();
}

byId("live")?.addEventListener("click", ({ target, detail }) => {
  if (!(target instanceof HTMLButtonElement) || !target.matches(".opener button") || detail > 1) return;
  open(openRow.value === target.value ? "" : target.value);
});

// The filters lie outside the live region, so that a refresh leaves typing alone.
document.addEventListener("htmx:after:settle", () => {
  filters.hidden = !byId("totals");
});

const selection = byId("selection");
if (selection instanceof HTMLFormElement) {
  startSelection();
  startExport(selection);
}
