// Tapping a timed option plays its stretch of the video, and stops at its end.

const video = /** @type {HTMLVideoElement} */ (document.querySelector("video"));

/** @type {{ start: number, end: number } | undefined} */
let playing;

document.addEventListener("click", ({ target }) => {
  const timed = target instanceof Element && target.closest("[data-start]");
  if (!(timed instanceof HTMLElement)) return;
  playing = { start: Number(timed.dataset.start), end: Number(timed.dataset.end) };
  video.currentTime = playing.start;
  video.play().catch(() => {}); // Another tap may interrupt it.
});

video.addEventListener("seeking", () => {
  if (playing && Math.abs(video.currentTime - playing.start) > 1) playing = undefined;
});

video.addEventListener("timeupdate", () => {
  if (!playing || video.currentTime < playing.end) return;
  playing = undefined;
  video.pause();
});
