// @ts-nocheck
// Joins a provider and a model id into the one name that the server takes.

const SUGGESTED = { gemini: "gemini-3.1-pro-preview" };

export function setUpPicker(picker) {
  const [provider, id, name] = picker.querySelectorAll("select, input");
  const idByProvider = { ...SUGGESTED, [provider.value]: id.value };

  const update = () => {
    const builtin = provider.value === "builtin";
    // A profile names its own model, so the field only shows it.
    const about = provider.selectedOptions[0].dataset.about;
    id.readOnly = Boolean(about);
    if (about) id.value = about;
    idByProvider[provider.value] = id.value;
    id.required = !builtin;
    id.placeholder = builtin ? "The default, or a Hugging Face id" : "The model’s id on its server";
    name.value = about ? provider.value : `${provider.value}:${id.value}`;
  };
  provider.addEventListener("input", () => {
    id.value = idByProvider[provider.value] ?? "";
    update();
  });
  id.addEventListener("input", update);
  update();
}

for (const picker of document.querySelectorAll(".model-picker")) setUpPicker(picker);
