// @ts-nocheck
// Takes times from the video into the form, and plays the timeline's entries.

import { byId } from "./ui.js";

const video = document.querySelector("video");

document.addEventListener("click", ({ target }) => {
  const { takes, seeks } = target.closest("button")?.dataset ?? {};
  if (seeks) video.currentTime = Number(seeks);
  if (takes) {
    const seconds = Math.floor(video.currentTime);
    byId(takes).value = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    byId(takes).dispatchEvent(new Event("input", { bubbles: true }));
  }
});
