// Selects drafts on the questions list. The members of a contrast set go together.

const form = /** @type {HTMLFormElement} */ (document.getElementById("regenerate"));
const all = /** @type {HTMLInputElement} */ (document.getElementById("select-all"));
const stamps = /** @type {HTMLInputElement} */ (form.elements.namedItem("drafts"));
const button = /** @type {HTMLButtonElement} */ (form.querySelector("button.primary"));
const boxes = [.../** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll("[data-unit]"))];

function update() {
  const selected = boxes.filter((box) => box.checked);
  stamps.value = selected.map((box) => box.value).join(" ");
  all.checked = selected.length > 0 && selected.length === boxes.length;
  all.indeterminate = selected.length > 0 && !all.checked;
  button.disabled = selected.length === 0;
  button.textContent = selected.length ? `Regenerate ${selected.length}…` : "Regenerate…";
}

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLSelectElement && target.id === "writer") target.form?.requestSubmit();
  if (!(target instanceof HTMLInputElement)) return;
  for (const box of boxes) {
    if (target === all || box.dataset.unit === target.dataset.unit) box.checked = target.checked;
  }
  update();
});
window.addEventListener("pageshow", update);
