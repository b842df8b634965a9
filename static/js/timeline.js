const video = document.querySelector("video");

document.addEventListener("click", (event) => {
  const start = event.target.closest("[data-start]")?.dataset.start;
  if (video && start) video.currentTime = Number(start);
});

video?.addEventListener("timeupdate", () => {
  for (const entry of document.querySelectorAll(".entry:not(.state)")) {
    const { start, end } = entry.dataset;
    entry.classList.toggle(
      "current",
      Number(start) <= video.currentTime + 0.01 && video.currentTime + 0.01 < Number(end),
    );
  }
});
