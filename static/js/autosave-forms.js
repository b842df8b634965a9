// @ts-nocheck
// Forms that save themselves, and whose text stays in the browser until the server has it.
// Such a form has `data-keep`, one field named by it, and perhaps a `version` that the text is based on.

import { toast } from "./ui.js";

const keyOf = (form) => `benchside:kept:${form.getAttribute("hx-put")}`;
const fieldOf = (form) => form.elements.namedItem(form.dataset.keep);

/** Show a request's error beside its control where there is a place for it, since dialogs cover toasts. */
export function showError(source, message) {
  const part = source.closest?.("[data-part]:not(dialog:not([open]) *)");
  const notice = part?.querySelector(":scope > .refusal");
  if (!notice) return toast(message, { bad: true });
  notice.querySelector("span").textContent = message;
  notice.hidden = false;
  source.closest("details")?.setAttribute("open", "");
  notice.scrollIntoView({ block: "nearest" });
}

function saveLocally(form) {
  const saved = { text: fieldOf(form).value, version: form.elements.version?.value };
  try {
    localStorage.setItem(keyOf(form), JSON.stringify(saved));
  } catch {
    // With storage full or forbidden, the text is still in its field.
  }
}

function resendUnsaved(form) {
  const saved = JSON.parse(localStorage.getItem(keyOf(form)));
  if (!saved || saved.text === fieldOf(form).value) return localStorage.removeItem(keyOf(form));
  fieldOf(form).value = saved.text;
  if (form.elements.version) form.elements.version.value = saved.version;
  form.requestSubmit();
}

function onSaved(form, { request, response }) {
  const version = response.headers.get("ETag");
  if (version) form.elements.version.value = JSON.parse(version);
  const sent = request.body.get(form.dataset.keep).replaceAll("\r\n", "\n");
  if (sent !== fieldOf(form).value) return saveLocally(form);
  fieldOf(form).defaultValue = sent;
  localStorage.removeItem(keyOf(form));
  form.querySelector("[role=status]").textContent = "Saved";
}

function discard(form) {
  localStorage.removeItem(keyOf(form));
  form.dispatchEvent(new Event("discarded", { bubbles: true }));
}

document.addEventListener("input", ({ target }) => {
  const form = target.closest("[data-keep]");
  if (!form) return;
  saveLocally(form);
  form.querySelector("[role=status]").textContent = "";
});

document.addEventListener("click", ({ target }) => {
  const form = target.closest("[data-keep]");
  if (form && target.matches("[data-discard]")) discard(form);
  if (form && target.matches("[data-fill]")) {
    fieldOf(form).value = target.dataset.fill;
    form.requestSubmit();
  }
});

// A request may have waited for the one before it, which has changed the version.
document.addEventListener("htmx:before:request", ({ target, detail: { ctx } }) => {
  if (target.matches?.("[data-keep]") && target.elements.version) {
    ctx.request.body.set("version", target.elements.version.value);
  }
});

document.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
  const source = ctx.sourceElement;
  if (ctx.response.status >= 400) return;
  source.closest("[data-part]")?.querySelector(":scope > .refusal")?.setAttribute("hidden", "");
  const form = source.closest("[data-keep]");
  if (form && ctx.request.method === "DELETE") localStorage.removeItem(keyOf(form));
  if (form === source) onSaved(form, ctx);
});

document.addEventListener("htmx:after:init", ({ target }) => {
  if (target.matches?.("[data-keep]")) resendUnsaved(target);
});

// htmx leaves a focused field or a touched menu as it is, which would hide a change that it now claims to have seen.
new MutationObserver((changes) => {
  for (const { target } of changes) target.value = target.dataset.live;
}).observe(document, { subtree: true, attributeFilter: ["data-live"] });
