// @ts-nocheck
document.addEventListener("click", async ({ target }) => {
  if (target.id !== "copy") return;
  const field = document.getElementById("link");
  field.select();
  // Pages served over plain HTTP have no clipboard, and leave the selected link to be copied by hand.
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(field.value);
  target.textContent = "Copied";
});
