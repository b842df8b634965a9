// @ts-nocheck
document.addEventListener("change", ({ target }) => {
  if (target.id !== "tick-all") return;
  for (const box of document.getElementsByName("recordings")) box.checked = target.checked;
});
