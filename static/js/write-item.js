// @ts-nocheck
// Takes times from the video into the form, and plays the timeline's entries.

import { VideoPane } from "./pane/pane.js";
import { formatTime } from "./time.js";
import { byId } from "./ui.js";

const { playback } = new VideoPane(byId("video-pane"));
playback.seek(Number(byId("source").dataset.start));

document.addEventListener("click", ({ target }) => {
  const { takes, seeks } = target.closest("button")?.dataset ?? {};
  if (seeks) playback.seek(Number(seeks));
  if (takes) {
    byId(takes).value = formatTime(playback.time);
    byId(takes).dispatchEvent(new Event("input", { bubbles: true }));
  }
});
