// @ts-nocheck
import { byId, toast } from "../ui.js";

const SKIP_SECONDS = 5;
const SAVE_MS = 5000;

/** What the studio adds to the video pane: skipping, looping, links to moments and resuming. Returns key bindings. */
export function setUpPlaybackControls(pane, labelling, cache) {
  const [{ playback }, { player, contents, experiment }] = [pane, labelling];
  const [silence, loop, follow] = ["skip-silence", "loop", "follow"].map(byId);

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
    playback.play();
  }

  function skip({ shiftKey }, seconds) {
    if (shiftKey && experiment) experiment.seek(experiment.time + seconds);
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
    const line = contents.line(link.get("line"));
    if (span && !span.deleted) labelling.open(span);
    else if (link.has("span")) toast("The linked span has been deleted.");
    else if (line) player.seek(line.start, { line, offset: 0 });
    else if (link.has("t")) player.seek(Number(link.get("t")) || 0);
    else if (link.has("details")) document.getElementById("open-details")?.click();
    // Remove the hash, or a reload would jump back to the link.
    history.replaceState(null, "", location.pathname);
  }

  function savePosition() {
    cache.write({ time: player.time, speed: playback.settings.speed, views: pane.shown });
  }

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
  playback.set({ speed: Number(last?.speed ?? 1) });
  if (last?.views) pane.choose(last.views);
  if (location.hash) followLink();
  else if (last?.time) player.seek(last.time);

  return {
    ...pane.keys,
    " ": ({ shiftKey }) => ((shiftKey && experiment) || playback).toggle(),
    j: (event) => skip(event, -SKIP_SECONDS),
    l: (event) => skip(event, SKIP_SECONDS),
    s: toggleSilence,
    r: toggleLoop,
    f: () => player.follow(),
    c: copyLink,
  };
}
