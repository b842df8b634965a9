import { newId, UNREACHABLE } from "./api.js";
import { fromTemplate, refresh, toast } from "./ui.js";

const input = document.getElementById("upload");
const uploads = document.getElementById("uploads");

function upload(file) {
  const row = uploads.appendChild(fromTemplate("uploading"));
  const [name, status, bar, cancel] = row.children;
  name.textContent = file.name;
  status.textContent = "Uploading. Keep this page open.";

  // Unlike fetch, XMLHttpRequest reports how much has been sent.
  const request = new XMLHttpRequest();
  request.upload.onprogress = ({ loaded, total }) => {
    bar.value = total ? loaded / total : 1;
  };
  request.onerror = () => toast(`${file.name} was not uploaded. ${UNREACHABLE}`, { bad: true });
  request.onload = () => (request.status < 400 ? refresh() : toast(request.responseText, { bad: true }));
  request.onloadend = () => row.remove();
  cancel.onclick = () => request.abort();
  request.open("PUT", `${input.dataset.url}/${newId()}?${new URLSearchParams({ name: file.name })}`);
  request.send(file);
}

input.addEventListener("change", () => {
  for (const file of input.files) upload(file);
  input.value = "";
});

document.addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("dropping");
});
document.addEventListener("dragleave", () => document.body.classList.remove("dropping"));
document.addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  for (const file of event.dataTransfer.files) upload(file);
});

window.addEventListener("beforeunload", (event) => uploads.childElementCount && event.preventDefault());
