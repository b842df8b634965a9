import { get } from "../api.js";
import { bindKeys, toast } from "../ui.js";
import { followGrowth } from "./growth.js";
import { Outbox } from "./outbox.js";
import { Player } from "./player.js";
import { SpanView } from "./span-view.js";
import { Spans } from "./spans.js";
import { Transcript } from "./transcript.js";

const SKIP_SECONDS = 5;

const byId = (id) => document.getElementById(id);
const { url, version, until } = byId("studio").dataset;
const buttons = [...byId("labels").children];
const [rows, stored] = await Promise.all([get(`${url}/lines`), get(`${url}/spans`)]).catch((error) => {
  toast(error.message, { bad: true });
  throw error;
});

const transcript = new Transcript(byId("transcript"), rows);
const player = new Player(document.querySelector("video"), transcript, byId("follow"));
const hues = new Map(buttons.map(({ dataset }) => [dataset.label, `hue-${dataset.hue}`]));
const view = new SpanView(transcript, byId("spans"), hues);
const outbox = new Outbox(`${url}/spans`, { onStatus: showStatus, onRefused: resync });
const spans = new Spans(outbox, (id, span) => {
  view.update(id, span);
  byId("span-count").textContent = view.count || "";
});
let chosenId;

function showStatus(waiting, obstacle) {
  const remedy = obstacle?.status === 401 ? "reload to sign in" : "retrying";
  const pending = obstacle ? `${waiting} kept in this browser; ${remedy}` : "Saving…";
  byId("saved").textContent = waiting ? pending : "Saved";
}

async function resync(refusal) {
  toast(refusal.message, { bad: true });
  spans.load(await get(`${url}/spans`));
  choose(undefined);
}

async function showGrowth({ version }) {
  const [rows, stored] = await Promise.all([get(`${url}/lines`), get(`${url}/spans`)]);
  transcript.load(rows);
  spans.refresh(stored);
  view.choose(chosenId);
  if (version) byId("incomplete")?.remove();
}

function choose(span) {
  chosenId = span?.id;
  view.choose(chosenId);
  for (const button of buttons) button.ariaPressed = Boolean(span?.labels.includes(button.dataset.label));
}

function applyLabel(label) {
  const [words, chosen] = [transcript.selectedWords(), spans.get(chosenId)];
  if (words) choose(spans.label(words, label));
  else if (chosen) choose(spans.toggle(chosen, label));
  else toast("Select some words first.");
  getSelection().removeAllRanges();
}

function remove(span) {
  if (!span) return;
  spans.delete(span);
  choose(undefined);
  toast("Span deleted. Press Z to bring it back.");
}

byId("studio").addEventListener("click", (event) => {
  const span = spans.get(event.target.closest("[data-span]")?.dataset.span);
  if (event.target.matches(".span-delete")) {
    remove(span);
  } else if (span) {
    getSelection().removeAllRanges();
    choose(span);
    player.seek(span.start);
  } else if (event.target.closest(".line") && getSelection().isCollapsed) {
    choose(undefined);
    player.seek(transcript.timeOfClick(event) ?? 0);
  }
});
for (const button of buttons) {
  button.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the selection
  button.addEventListener("click", () => applyLabel(button.dataset.label));
}
bindKeys({
  ...Object.fromEntries(buttons.map((button, index) => [index + 1, () => applyLabel(button.dataset.label)])),
  " ": () => player.toggle(),
  ArrowLeft: () => player.skip(-SKIP_SECONDS),
  ArrowRight: () => player.skip(SKIP_SECONDS),
  f: () => player.follow(),
  Delete: () => remove(spans.get(chosenId)),
  Backspace: () => remove(spans.get(chosenId)),
  z: () => choose(spans.restore()),
  Escape: () => choose(undefined),
});
window.addEventListener("beforeunload", (event) => outbox.waiting.length && event.preventDefault());

spans.load(stored);
outbox.flush();
followGrowth(`${url}/transcription`, { version: Number(version), until: Number(until) }, showGrowth);
const linkedTime = Number(new URLSearchParams(location.hash.slice(1)).get("t"));
if (linkedTime) player.seek(linkedTime);
