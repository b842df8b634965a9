// @ts-nocheck
import { refresh } from "./ui.js";

const REFRESH_MS = 5000;

document.addEventListener("change", ({ target: { form } }) => {
  if (form?.id !== "filter") return;
  const chosen = [...new FormData(form)].filter(([, value]) => value && value !== "False");
  history.replaceState(null, "", chosen.length ? `?${new URLSearchParams(chosen)}` : location.pathname);
});

setInterval(() => {
  if (!document.hidden && document.querySelector("[data-running]")) refresh();
}, REFRESH_MS);
