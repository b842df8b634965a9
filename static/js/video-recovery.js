// A browser gives up on a video that it cannot fetch, and says nothing. On every page, this says why under the
// video, and loads it again at the same place once it can be fetched.

import { obstacleTo } from "./api.js";

const RETRY_MS = 2000;

/** @type {WeakSet<HTMLVideoElement>} */
const watched = new WeakSet();

const pause = () => new Promise((resolve) => setTimeout(resolve, RETRY_MS));

/** @param {HTMLVideoElement} video */
function isStuck({ isConnected, src, error, seeking, paused, readyState, HAVE_FUTURE_DATA }) {
  return isConnected && Boolean(src) && (error !== null || seeking || (!paused && readyState < HAVE_FUTURE_DATA));
}

/** @param {HTMLVideoElement} video */
async function watch(video) {
  if (watched.has(video)) return;
  watched.add(video);
  const notice = Object.assign(document.createElement("p"), { className: "notice warn", ariaLive: "polite" });
  let [wasBlocked, wasReloaded] = [false, false];
  if (!video.error) await pause(); // most waits end by themselves
  while (isStuck(video)) {
    const obstacle = await obstacleTo(video.src);
    if (obstacle) show(notice, video, reasonFor(obstacle));
    else if (wasBlocked || (video.error && !wasReloaded)) reload(video);
    else if (video.error) show(notice, video, ["This browser cannot play the recording. Try another browser."]);
    if (wasBlocked && !obstacle) notice.remove();
    [wasBlocked, wasReloaded] = [Boolean(obstacle), !obstacle];
    await pause();
  }
  notice.remove();
  watched.delete(video);
}

/**
 * @param {{ status: number, message: string }} obstacle
 * @returns {(string | Node)[]}
 */
function reasonFor({ status, message }) {
  if (status === 401) {
    const link = Object.assign(document.createElement("a"), { href: "/sign-in", target: "_blank", text: "Sign in" });
    return ["Your sign-in has ended. ", link, " to go on watching."];
  }
  return [status && status < 500 ? message : "Benchside cannot be reached. The video goes on from here once it can."];
}

/**
 * A notice that is unchanged is left alone, so that its link keeps the focus.
 * @param {HTMLElement} notice
 * @param {HTMLVideoElement} video
 * @param {(string | Node)[]} parts
 */
function show(notice, video, parts) {
  const wanted = document.createDocumentFragment();
  wanted.append(...parts);
  if (notice.textContent !== wanted.textContent) notice.replaceChildren(wanted);
  if (notice.isConnected) return;
  const underPane = video.closest(".pane")?.querySelector(".pane-notices");
  if (underPane) underPane.append(notice);
  else video.after(notice);
}

/** @param {HTMLVideoElement} video */
function reload(video) {
  const { currentTime, playbackRate, paused } = video;
  video.load();
  Object.assign(video, { currentTime, playbackRate });
  // Someone who is signing in on another tab would miss what is played.
  if (!paused && !document.hidden) video.play().catch(() => {});
}

for (const name of ["error", "waiting", "seeking"]) {
  document.addEventListener(name, ({ target }) => target instanceof HTMLVideoElement && watch(target), true);
}
for (const video of document.querySelectorAll("video")) if (video.error) watch(video);
