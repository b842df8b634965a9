// @ts-nocheck
import { formatBytes, fromTemplate, onFileDrop, partsOf, refresh, toast } from "../ui.js";
import { offerImport } from "./import-dialog.js";
import { UploadPlan } from "./plan.js";
import { Transfer } from "./transfer.js";
import { UnfinishedUploads } from "./unfinished.js";

const DOCUMENT = /\.(srt|vtt|txt|md|json|jsonl|csv|tsv|eaf|textgrid|rttm|pdf|docx?)$/i;

const input = document.getElementById("upload");
const uploads = document.getElementById("uploads");
const plan = new UploadPlan(input.dataset.url, upload);
const unfinished = new UnfinishedUploads(input.dataset.url, uploads);
// One at a time, so that the first recording is being prepared while the next is sent.
let queue = Promise.resolve();

function describe([first, ...rest]) {
  return rest.length ? `${first.name} and ${rest.length} more` : first.name;
}

function upload(planned) {
  const transfer = new Transfer(input.dataset.url, planned);
  const row = partsOf(uploads.appendChild(fromTemplate("uploading")));
  const [first] = transfer.files;
  row.name.textContent = describe(transfer.files);
  row.retry.onclick = () => enqueue(transfer, row);
  row.cancel.onclick = () => {
    transfer.cancel();
    unfinished.forget(first);
    row.element.remove();
  };
  enqueue(transfer, row);
}

function enqueue(transfer, row) {
  const [first] = transfer.files;
  const show = (status, failed = false) => {
    row.status.textContent = status;
    row.amount.textContent = `${formatBytes(transfer.received)} of ${formatBytes(transfer.size)}`;
    row.bar.value = transfer.received / (transfer.size || 1);
    row.element.classList.toggle("failed", failed);
    row.retry.hidden = !failed;
    const { received, size } = transfer;
    if (row.element.isConnected) unfinished.remember(first, { name: row.name.textContent, received, size });
  };
  show("Waiting");
  queue = queue.then(async () => {
    try {
      await transfer.run(show);
      unfinished.forget(first);
      row.element.remove();
      refresh();
    } catch (error) {
      show(error.message, true);
    }
  });
}

const complain = (error) => toast(error.message, { bad: true });

function choose(files) {
  const { documents, media } = Object.groupBy(files, ({ name }) => (DOCUMENT.test(name) ? "documents" : "media"));
  uploads.querySelector("#left-out")?.remove();
  if (documents && (media || document.querySelector("#upload-plan[open]"))) {
    const notice = partsOf(uploads.appendChild(fromTemplate("documents-left-out")));
    notice.names.textContent = describe(documents);
    notice.preview.onclick = () => offerImport(documents);
  } else if (documents) offerImport(documents);
  if (media) plan.add(media).catch(complain);
}

function takeChosen() {
  choose(input.files);
  input.value = "";
}

input.addEventListener("change", takeChosen);
// Files may have been chosen while this script was still loading.
takeChosen();

onFileDrop(choose);

// A recording's details link here to add a track.
const trackOf = new URLSearchParams(location.hash.slice(1)).get("add-to");
if (trackOf) {
  history.replaceState(null, "", location.pathname + location.search);
  plan.openForTracksOf(trackOf).catch(complain);
}

const isUploading = () => uploads.querySelector(".job:not(.failed) progress");
window.addEventListener("beforeunload", (event) => isUploading() && event.preventDefault());
