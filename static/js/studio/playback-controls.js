// @ts-nocheck
import { byId, toast } from "../ui.js";

const SKIP_SECONDS = 5;
const FRAME_SECONDS = 1 / 30;
const SAVE_MS = 5000;

/** The player's controls, links to moments, and resuming. Returns their key bindings. */
export function setUpPlaybackControls(player, labelling, cache) {
  const { video, contents } = player;
  const [speed, silence, loop, follow] = ["speed", "skip-silence", "loop", "follow"].map(byId);

  function changeSpeed(steps) {
    speed.selectedIndex = Math.min(Math.max(speed.selectedIndex + steps, 0), speed.length - 1);
    if (video) video.playbackRate = Number(speed.value);
  }

  function toggleSilence() {
    player.skipsSilence = !player.skipsSilence;
    silence.ariaPressed = player.skipsSilence;
  }

  function setLoop(span) {
    player.loopedSpanId = span?.id;
    loop.ariaPressed = Boolean(span);
  }

  function toggleLoop() {
    if (!labelling.chosen) return toast("Choose a span to loop.");
    setLoop(player.loopedSpanId ? undefined : labelling.chosen);
    if (!player.loopedSpanId) return;
    labelling.open(labelling.chosen);
    if (video?.paused) playOrPause(video);
  }

  function stepFrame(frames) {
    video?.pause();
    player.seek(player.time + frames * FRAME_SECONDS);
  }

  function skip({ shiftKey }, seconds) {
    if (shiftKey && labelling.experiment) labelling.experiment.currentTime += seconds;
    else player.seek(player.time + seconds);
  }

  async function copyLink() {
    const { chosen } = labelling;
    const link = new URL(chosen ? `#span=${chosen.id}` : `#t=${player.time.toFixed(2)}`, location);
    try {
      await navigator.clipboard.writeText(link);
      toast(`Copied a link to this ${chosen ? "span" : "moment"}.`);
    } catch {
      prompt("Copy this link", link); // pages served over plain HTTP have no clipboard
    }
  }

  function followLink() {
    const link = new URLSearchParams(location.hash.slice(1));
    const span = contents.span(link.get("span"));
    if (span && !span.deleted) labelling.open(span);
    else if (link.has("span")) toast("The linked span has been deleted.");
    else if (link.has("t")) player.seek(Number(link.get("t")) || 0);
    // Remove the hash, or a reload would jump back to the link.
    history.replaceState(null, "", location.pathname);
  }

  function savePosition() {
    cache.write({ time: player.time, speed: speed.value });
  }

  speed.addEventListener("change", () => changeSpeed(0));
  silence.addEventListener("click", toggleSilence);
  loop.addEventListener("click", toggleLoop);
  follow.addEventListener("click", () => player.follow());
  byId("link").addEventListener("click", copyLink);
  player.addEventListener("follow", () => follow.toggleAttribute("hidden", player.following));
  labelling.addEventListener("change", () => labelling.chosen?.id === player.loopedSpanId || setLoop(undefined));
  window.addEventListener("hashchange", followLink);
  window.addEventListener("pagehide", savePosition);
  setInterval(() => document.hidden || savePosition(), SAVE_MS);

  const last = cache.read();
  speed.value = last?.speed ?? "1";
  changeSpeed(0);
  if (location.hash) followLink();
  else if (last?.time) player.seek(last.time);

  return {
    " ": ({ shiftKey }) => playOrPause((shiftKey && labelling.experiment) || video),
    j: (event) => skip(event, -SKIP_SECONDS),
    l: (event) => skip(event, SKIP_SECONDS),
    ",": () => stepFrame(-1),
    ".": () => stepFrame(1),
    "<": () => changeSpeed(-1),
    ">": () => changeSpeed(1),
    s: toggleSilence,
    r: toggleLoop,
    f: () => player.follow(),
    c: copyLink,
  };
}

function playOrPause(video) {
  if (!video?.paused) return video?.pause();
  video.play().catch(() => {}); // the reason is shown under the video
}
