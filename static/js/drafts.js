// @ts-nocheck
// Forms that are sent only on purpose. What is typed stays in this browser until then.
// Such a form has `data-draft`, its key, and gets `data-changed` while it differs from what the page came with.

for (const form of document.querySelectorAll("[data-draft]")) {
  const key = `benchside:draft:${form.dataset.draft}`;
  const fields = [...form.querySelectorAll("textarea, input[type=text]")];

  const clearDraft = () => {
    localStorage.removeItem(key);
    form.toggleAttribute("data-changed", false);
  };
  const saveDraft = () => {
    if (fields.every((field) => field.value === field.defaultValue)) return clearDraft();
    form.toggleAttribute("data-changed", true);
    try {
      localStorage.setItem(key, JSON.stringify(fields.map((field) => field.value)));
    } catch {
      // With storage full or forbidden, the text is still in its field.
    }
  };

  const saved = JSON.parse(localStorage.getItem(key));
  if (saved?.length === fields.length) {
    for (const [index, field] of fields.entries()) field.value = saved[index];
    saveDraft();
  }
  form.addEventListener("input", saveDraft);
  form.addEventListener("reset", clearDraft);
  form.addEventListener("htmx:after:request", ({ detail: { ctx } }) => ctx.response.status < 400 && clearDraft());
}
