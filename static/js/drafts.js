// Forms that are sent only on purpose. What is typed stays in this browser until then.
// Such a form has `data-draft`, its key, and gets `data-changed` while it differs from what the page came with.

for (const form of document.querySelectorAll("[data-draft]")) {
  const key = `benchside:draft:${form.dataset.draft}`;
  const fields = [...form.querySelectorAll("textarea, input[type=text]")];

  const forget = () => {
    localStorage.removeItem(key);
    form.toggleAttribute("data-changed", false);
  };
  const keep = () => {
    if (fields.every((field) => field.value === field.defaultValue)) return forget();
    form.toggleAttribute("data-changed", true);
    try {
      localStorage.setItem(key, JSON.stringify(fields.map((field) => field.value)));
    } catch {
      // With storage full or forbidden, the text is still in its field.
    }
  };

  const kept = JSON.parse(localStorage.getItem(key));
  if (kept?.length === fields.length) {
    for (const [index, field] of fields.entries()) field.value = kept[index];
    keep();
  }
  form.addEventListener("input", keep);
  form.addEventListener("reset", forget);
  form.addEventListener("htmx:after:request", ({ detail: { ctx } }) => ctx.response.status < 400 && forget());
}
