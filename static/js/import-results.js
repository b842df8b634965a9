// The leaderboard's import. The chosen files stay in their field, since a dialog may send them again.

import { toast } from "./ui.js";

const SLOW_BYTES = 20 * 2 ** 20;
const field = document.querySelector("#import [type=file]");

/** @param {HTMLInputElement} input */
function totalSize(input) {
  return [...(input.files ?? [])].reduce((size, file) => size + file.size, 0);
}

if (field instanceof HTMLInputElement) {
  const maxBytes = Number(field.form?.dataset.mostBytes);

  // Clear the field, or choosing the same file again after fixing it would fire no change event.
  field.addEventListener("click", () => {
    field.value = "";
  });

  field.addEventListener("change", (event) => {
    const size = totalSize(field);
    if (size >= maxBytes) {
      event.stopPropagation();
      const advice = "Run Inspect with --no-log-images, which leaves the pictures out of its log.";
      toast(`Files may come to ${maxBytes / 2 ** 30} GB. ${advice}`, { bad: true });
    } else if (size > SLOW_BYTES) {
      toast(`Reading ${Math.round(size / 2 ** 20)} MB. Keep this page open.`);
    }
  });
}
