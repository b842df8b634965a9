// The page on which an owner lines a track up with its recording by eye.

import { Follower } from "../pane/follower.js";
import { bindKeys, byId } from "../ui.js";
import { fromMoment, fromTwoMoments, parseOffset } from "./alignment.js";
import { SavedAlignment } from "./saved-alignment.js";
import { FRAME, Side } from "./side.js";

const element = (/** @type {string} */ id) => /** @type {HTMLElement} */ (byId(id));
const offsetField = /** @type {HTMLInputElement} */ (byId("offset"));
const { url = "", alignment = "" } = element("line-up").dataset;
const saved = new SavedAlignment(url, JSON.parse(alignment));
const [main, track] = ["main", "track"].map((id) => new Side(element(id), separate));
const follower = new Follower(track.video, {
  ...saved.current,
  name: "",
  url: track.video.src,
  duration: track.duration,
  pictured: true,
  heard: true,
});

let chosen = main;
let together = true; // whether the track follows the recording, or each side is moved by itself
let frameRequest = 0;
/** @type {number | undefined} The track's time of the moment that was marked. */
let marked;

function follow() {
  cancelAnimationFrame(frameRequest);
  const playing = together && !main.video.paused;
  element("both").textContent = playing ? "Pause both" : "Play both";
  if (!together) return;
  Object.assign(follower.track, saved.current);
  follower.place(main.time, playing);
  if (!playing) return;
  follower.pace(main.time, 1);
  frameRequest = requestAnimationFrame(follow);
}

function separate() {
  if (!together) return;
  together = false;
  for (const { video } of [main, track]) video.pause();
  Object.assign(track.video, { hidden: false, playbackRate: 1 });
}

function join() {
  if (!together) main.video.pause();
  together = true;
  follow();
}

function playBoth() {
  join();
  if (main.video.paused) main.video.play().catch(() => {});
  else main.video.pause();
}

/** @param {string} message */
function showRefusal(message) {
  Object.assign(element("refusal"), { textContent: message, hidden: !message });
}

/** @param {() => import("./alignment.js").Placement} placement It may throw the reason why there is none. */
function change(placement) {
  try {
    showRefusal("");
    saved.set(placement());
    join();
  } catch (error) {
    showRefusal(/** @type {Error} */ (error).message);
  }
}

const shownMoment = () => ({ main: main.time, track: track.time });

function markMoment() {
  marked = track.time;
  change(() => fromMoment(shownMoment(), saved.current.drift));
  show();
}

function markSecondMoment() {
  const [{ offset, drift }, first] = [saved.current, marked ?? 0];
  change(() => fromTwoMoments({ main: offset + first * (1 + drift), track: first }, shownMoment()));
}

/** @param {number} frames */
function nudge(frames) {
  change(() => ({ ...saved.current, offset: saved.current.offset + frames * FRAME }));
}

function undo() {
  marked = undefined;
  showRefusal("");
  saved.undo();
  join();
}

/** @param {Side} side */
function choose(side) {
  chosen = side;
  for (const each of [main, track]) each.element.classList.toggle("chosen", each === side);
}

function show() {
  const isUnsure = ["doubtful", "silent"].includes(saved.current.alignment);
  offsetField.value = saved.current.offset.toFixed(3);
  element("words").textContent = saved.words;
  element("words").className = isUnsure ? "notice warn" : "";
  element("undo").toggleAttribute("disabled", !saved.canUndo);
  element("drift").hidden = marked === undefined;
  follow();
}

saved.addEventListener("change", () => {
  const isRefused = !element("refusal").hidden;
  element("saved").textContent = saved.saving ? "Saving" : isRefused ? "Not saved" : "Saved";
  show();
});
saved.addEventListener("refused", (event) => {
  marked = undefined;
  showRefusal(/** @type {CustomEvent} */ (event).detail);
});
window.addEventListener("beforeunload", (event) => saved.saving && event.preventDefault());

for (const name of ["play", "pause"]) main.video.addEventListener(name, follow);
for (const side of [main, track])
  for (const name of ["focusin", "pointerdown"]) side.element.addEventListener(name, () => choose(side));

element("same").onclick = markMoment;
element("second").onclick = markSecondMoment;
element("both").onclick = playBoth;
element("earlier").onclick = () => nudge(-1);
element("later").onclick = () => nudge(1);
element("undo").onclick = undo;
element("typed").onsubmit = offsetField.onchange = (/** @type {Event} */ event) => {
  event.preventDefault();
  change(() => ({ ...saved.current, offset: parseOffset(offsetField.value) }));
};

const stepBy = (/** @type {number} */ way) => (/** @type {KeyboardEvent} */ event) =>
  chosen.step(event.shiftKey ? way / FRAME : way);
bindKeys({
  1: () => main.focus(),
  2: () => track.focus(),
  ArrowLeft: stepBy(-1),
  ArrowRight: stepBy(1),
  PageUp: () => chosen.moveTo(chosen.time - 30),
  PageDown: () => chosen.moveTo(chosen.time + 30),
  p: () => chosen.togglePlay(),
  Enter: markMoment,
  " ": playBoth,
  "[": () => nudge(-1),
  "]": () => nudge(1),
  "Ctrl+z": undo,
});

main.time = saved.current.offset;
choose(main);
show();
