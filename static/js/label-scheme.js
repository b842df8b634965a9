// @ts-nocheck
// The scheme is redrawn from the server after each change, which leaves what is typed in its fields alone.

document.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
  if (ctx.sourceElement.id === "new-label" && ctx.response.status < 400) {
    ctx.sourceElement.reset();
    ctx.sourceElement.elements.name.focus();
  }
});

// A redraw skips the focused field, so blur it to show the name as the server stored it.
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.isComposing && event.target.matches("fieldset.scheme-row input")) {
    event.target.blur();
  }
});
