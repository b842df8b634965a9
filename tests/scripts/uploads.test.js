import assert from "node:assert/strict";
import { test } from "node:test";
import { Transfer } from "../../static/js/upload/transfer.js";
import { openBrowser } from "./browser.js";

const CHUNK = 8 * 2 ** 20;
const lines = (requests) => requests.map(({ method, url }) => `${method} ${url.replace(/[\da-f-]{36}/, "JOB")}`);

function startUpload(size) {
  const slice = (start, end) => ({ arrayBuffer: async () => new ArrayBuffer(Math.min(end, size) - start) });
  const transfer = new Transfer("/p", { files: [{ name: "a.mp4", size, slice }] });
  return { transfer, done: transfer.run(() => {}) };
}

test("a file is sent in chunks, from where the server's copy ends", async (t) => {
  const { requests } = openBrowser(t);
  startUpload(CHUNK + 30);
  await requests[0].reply([{ id: "u", received: 10 }]);
  await requests[1].reply();
  await requests[2].reply();
  const chunks = ["PUT /p/uploads/u?offset=10", `PUT /p/uploads/u?offset=${CHUNK + 10}`];
  assert.deepEqual(lines(requests), ["POST /p/uploads", ...chunks, "PUT /p/arrivals/JOB"]);
  assert.deepEqual([requests[1].body.byteLength, requests[2].body.byteLength], [CHUNK, 20]);
});

test("after a lost connection, the server is asked again how much it has", async (t) => {
  const { requests, wait } = openBrowser(t);
  startUpload(30);
  await requests[0].reply([{ id: "u", received: 0 }]);
  await requests[1].disconnect();
  await wait(1000);
  await requests[2].reply([{ id: "u", received: 20 }]);
  assert.deepEqual(lines(requests.slice(2)), ["POST /p/uploads", "PUT /p/uploads/u?offset=20"]);
});

test("if only the last reply is lost, just that request is repeated, under the same id", async (t) => {
  const { requests, wait } = openBrowser(t);
  startUpload(30);
  await requests[0].reply([{ id: "u", received: 30 }]);
  await requests[1].fail(502);
  await wait(1000);
  assert.equal(requests[2].url, requests[1].url);
});

test("a refusal ends the upload with the server's message", async (t) => {
  const { requests } = openBrowser(t);
  const refused = assert.rejects(startUpload(30).done, { message: "The disk is full." });
  await requests[0].fail(507, "The disk is full.");
  await refused;
});

test("cancelling removes what was sent, and does not retry", async (t) => {
  const { requests, wait } = openBrowser(t);
  const { transfer } = startUpload(30);
  await requests[0].reply([{ id: "u", received: 0 }]);
  transfer.cancel();
  await requests[1].disconnect();
  await wait(1000);
  assert.deepEqual(lines(requests.slice(2)), ["DELETE /p/uploads/u"]);
});
