// @ts-nocheck
// What every page does: show errors, keep live regions fresh, and list its keys.

import { UNREACHABLE } from "./api.js";
import { showError } from "./autosave-forms.js";
import { bindKeys, refresh, toast } from "./ui.js";
import "./video-recovery.js";

document.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
  if (ctx.response.status === 401) location.reload();
  else if (ctx.response.status >= 400) showError(ctx.sourceElement, ctx.text);
  else if (ctx.sourceElement.dataset.says) toast(ctx.sourceElement.dataset.says);
});
document.addEventListener("htmx:error", ({ target }) => showError(target, UNREACHABLE));

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
  target.closest("[data-cancel]")?.closest("dialog").close();
});
document.addEventListener("ask", () => document.getElementById("confirm").showModal());
document.addEventListener("htmx:after:settle", ({ target }) => {
  if (target.matches?.("#details:not([open])")) target.showModal();
});
// A form with `data-stays` keeps its dialog until it is accepted, so that a mistake can be mended.
document.addEventListener("htmx:before:request", ({ target }) => target.matches("[data-stays]") || closeDialog(target));
document.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
  if (ctx.sourceElement.matches("[data-stays]") && ctx.response.status < 400) closeDialog(ctx.sourceElement);
});

function closeDialog(control) {
  if (!control.closest("#confirm")) return;
  control.closest("#confirm").close();
  document.addEventListener("click", ignoreSecondClick, { capture: true, once: true });
}

// The page behind a dialog was drawn from what the dialog has now changed.
document.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
  const dialog = ctx.sourceElement.closest("[data-reloads]")?.closest("dialog");
  if (dialog && ctx.response.status < 400) dialog.onclose = () => location.reload();
});
document.addEventListener("submit", ({ target }) => {
  if (target.method === "dialog") document.addEventListener("click", ignoreSecondClick, { capture: true, once: true });
});

/** The second half of a double click would land on whatever the dialog covered. */
function ignoreSecondClick(event) {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}

// A form that is sent twice shows the second answer, which for a single-use link is a refusal.
const DOUBLE_SUBMIT_MS = 5000;
let submittedAt = -Infinity;
window.addEventListener("submit", (event) => {
  if (event.defaultPrevented || event.target.method !== "post") return;
  if (event.timeStamp - submittedAt < DOUBLE_SUBMIT_MS) event.preventDefault();
  else submittedAt = event.timeStamp;
});
window.addEventListener("pagehide", () => {
  submittedAt = -Infinity;
});

// A reply may show a job as done without the last of its results, so one more is fetched.
let wasBusy = false;
setInterval(() => {
  if (document.hidden) return;
  const busy = Boolean(document.querySelector("[data-busy]"));
  if (busy || wasBusy) refresh();
  wasBusy = busy;
}, 1000);
// Whoever comes Back to a page that the browser has kept may have signed out since.
window.addEventListener("pageshow", (event) => event.persisted && location.reload());

// Undo histories quote saved work, so they end with the tab or the sign-in. Version 0.1.0 kept the studio's for good.
if (location.pathname === "/sign-in") sessionStorage.clear();
for (const key of Object.keys(localStorage)) if (/^history(:|$)/.test(key)) localStorage.removeItem(key);

document.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
  if (ctx.response.status >= 400) return;
  for (const field of ctx.sourceElement.querySelectorAll("[type=password]")) field.value = "";
});

// On a narrow screen the tabs scroll, and the current one may start out of sight.
const tab = document.querySelector(".top nav [aria-current]");
tab?.parentElement.scrollTo(tab.offsetLeft - (innerWidth - tab.offsetWidth) / 2, 0);

bindKeys({ "?": () => document.getElementById("keys")?.showModal() });
