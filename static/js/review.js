import { put } from "./api.js";
import { bindKeys, toast } from "./ui.js";

const form = document.getElementById("item");
const video = document.querySelector("video");
const status = document.getElementById("saved");
const here = document.querySelector(".queue [aria-current]");

let version = Number(form.dataset.version);
let saved = JSON.stringify(wording());
let turn = Promise.resolve();

function wording() {
  const data = new FormData(form);
  return { question: data.get("question"), answer: data.get("answer"), distractors: data.getAll("distractors") };
}

const unsaved = () => JSON.stringify(wording()) !== saved;

/** Run `then` once the wording is saved. Requests take turns, since each needs the version before it. */
function afterSaving(then) {
  turn = turn
    .then(save)
    .then(then)
    .catch((error) => {
      status.textContent = unsaved() ? "Not saved" : "";
      toast(error.message, { bad: true });
    });
}

async function save() {
  if (!unsaved()) return;
  const edit = wording();
  status.textContent = "Saving…";
  const item = await put(form.dataset.url, { ...edit, version });
  [version, saved] = [item.version, JSON.stringify(edit)];
  status.textContent = "Saved";
  Object.assign(document.getElementById("state"), { className: `badge ${item.state}`, textContent: item.state });
  here.firstElementChild.className = `mark ${item.state}`;
  here.lastElementChild.textContent = edit.question;
}

function decide(decision) {
  afterSaving(async () => location.assign((await put(`${form.dataset.url}/decision`, { version, decision })).next));
}

function open(link) {
  if (link) afterSaving(() => location.assign(link.href));
}

function playClip() {
  if (!video) return;
  if (!video.paused) return video.pause();
  video.currentTime = Number(video.dataset.start);
  video.ontimeupdate = () => {
    if (video.currentTime < Number(video.dataset.end)) return;
    video.pause();
    video.ontimeupdate = null;
  };
  video.play();
}

form.addEventListener("change", () => afterSaving());
form.addEventListener("keydown", (event) => {
  if (event.target.matches("textarea") && ["Enter", "Escape"].includes(event.key) && !event.isComposing) {
    event.preventDefault();
    event.target.blur();
  }
});
for (const button of form.querySelectorAll("[data-decision]")) {
  button.addEventListener("click", () => decide(button.dataset.decision));
}
document.getElementById("adopt")?.addEventListener("click", ({ target }) => {
  afterSaving(async () => {
    await put(`${form.dataset.url}/quote`, { version, quote: target.dataset.quote });
    location.reload();
  });
});
document.getElementById("replay")?.addEventListener("click", playClip);
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link || !unsaved() || status.textContent === "Not saved") return;
  event.preventDefault();
  open(link);
});
window.addEventListener("beforeunload", (event) => {
  if (!unsaved()) return;
  afterSaving();
  event.preventDefault();
});

bindKeys({
  a: ({ repeat }) => repeat || decide("accepted"),
  r: ({ repeat }) => repeat || decide("rejected"),
  e: () => form.elements.question.focus(),
  j: () => open(here.parentElement.nextElementSibling?.firstElementChild),
  k: () => open(here.parentElement.previousElementSibling?.firstElementChild),
  p: playClip,
});
here.scrollIntoView({ block: "center" });
