// @ts-nocheck
import { setUpPicker } from "./model-picker.js";
import { byId, fromTemplate } from "./ui.js";

byId("add-model")?.addEventListener("click", () => {
  const picker = byId("models").appendChild(fromTemplate("model"));
  setUpPicker(picker);
  picker.querySelector("select").focus();
});
byId("models")?.addEventListener("click", ({ target }) => {
  if (!target.matches(".remove")) return;
  target.closest(".model-picker").remove();
  byId("add-model").focus();
});
