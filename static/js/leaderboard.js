// @ts-nocheck
import { byId, refresh } from "./ui.js";

const REFRESH_MS = 5000;

document.addEventListener("change", ({ target: { form } }) => {
  if (form?.id !== "filter") return;
  const chosen = [...new FormData(form)].filter(([, value]) => value && value !== "False");
  history.replaceState(null, "", chosen.length ? `?${new URLSearchParams(chosen)}` : location.pathname);
});

// Reset the form, or choosing the same file again after fixing it would fire no change event.
byId("import")?.addEventListener("htmx:after:request", ({ target }) => target.reset());

setInterval(() => {
  if (!document.hidden && document.querySelector("[data-running]")) refresh();
}, REFRESH_MS);
