// @ts-nocheck
import { formatBytes, fromTemplate, onFileDrop, partsOf, refresh, toast } from "../ui.js";
import { UploadPlan } from "./plan.js";
import { Transfer } from "./transfer.js";

const input = document.getElementById("upload");
const uploads = document.getElementById("uploads");
const plan = new UploadPlan(input.dataset.url, upload);
// One at a time, so that the first recording is being prepared while the next is sent.
let queue = Promise.resolve();

function upload(group) {
  const transfer = new Transfer(input.dataset.url, group);
  const row = partsOf(uploads.appendChild(fromTemplate("uploading")));
  const [first, ...rest] = group.files;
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

function choose(files) {
  if (files.length) plan.add([...files]).catch((error) => toast(error.message, { bad: true }));
}

input.addEventListener("change", () => {
  choose(input.files);
  input.value = "";
});

onFileDrop(choose);

const isUploading = () => uploads.querySelector(".job:not(.failed)");
window.addEventListener("beforeunload", (event) => isUploading() && event.preventDefault());
