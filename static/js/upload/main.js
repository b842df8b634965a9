// @ts-nocheck
import { formatBytes, fromTemplate, onFileDrop, partsOf, refresh, toast } from "../ui.js";
import { UploadPlan } from "./plan.js";
import { Transfer } from "./transfer.js";

const input = document.getElementById("upload");
const uploads = document.getElementById("uploads");
const plan = new UploadPlan(input.dataset.url, upload);
// One at a time, so that the first recording is being prepared while the next is sent.
let queue = Promise.resolve();

function upload(planned) {
  const transfer = new Transfer(input.dataset.url, planned);
  const row = partsOf(uploads.appendChild(fromTemplate("uploading")));
  const [first, ...rest] = transfer.files;
  row.name.textContent = rest.length ? `${first.name} and ${rest.length} more` : first.name;
  row.retry.onclick = () => enqueue(transfer, row);
  row.cancel.onclick = () => {
    transfer.cancel();
    row.element.remove();
  };
  enqueue(transfer, row);
}

function enqueue(transfer, row) {
  const show = (status, failed = false) => {
    row.status.textContent = status;
    row.amount.textContent = `${formatBytes(transfer.received)} of ${formatBytes(transfer.size)}`;
    row.bar.value = transfer.received / (transfer.size || 1);
    row.element.classList.toggle("failed", failed);
    row.retry.hidden = !failed;
  };
  show("Waiting");
  queue = queue.then(async () => {
    try {
      await transfer.run(show);
      row.element.remove();
      refresh();
    } catch (error) {
      show(error.message, true);
    }
  });
}

const complain = (error) => toast(error.message, { bad: true });

function choose(files) {
  if (files.length) plan.add([...files]).catch(complain);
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

const isUploading = () => uploads.querySelector(".job:not(.failed)");
window.addEventListener("beforeunload", (event) => isUploading() && event.preventDefault());
