// A filter applies as soon as it is chosen, and keeps the focus for whoever is choosing with the keyboard.

const form = /** @type {HTMLFormElement} */ (document.getElementById("search"));

form.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLSelectElement)) return;
  form.action = `#${target.id}`;
  form.requestSubmit();
  form.removeAttribute("action");
});
