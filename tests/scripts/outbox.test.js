import assert from "node:assert/strict";
import { test } from "node:test";
import { Outbox } from "../../static/js/outbox.js";
import { element, openBrowser } from "./browser.js";

const RETRY_MS = 2000;
const entry = (id) => ({ id, url: `/edits/${id}`, body: { text: id } });
const ids = (entries) => entries.map(({ id }) => id).join("");
const sent = (requests) => requests.map(({ body }) => body.text).join("");

/** A page's outbox, to which entries with the ids in `added` have been added. */
function openOutbox(added = "", name = "ada") {
  const [status, confirmed, refused] = [element(), [], []];
  const outbox = new Outbox(name, {
    status,
    onConfirmed: ({ id }, reply) => confirmed.push([id, reply]),
    onRefused: ({ id, refusal }) => refused.push([id, refusal]),
  });
  for (const id of added) outbox.add(entry(id));
  return { outbox, status, confirmed, refused };
}

test("edits are sent one at a time, in order", async (t) => {
  const { requests } = openBrowser(t);
  const { confirmed } = openOutbox("cab");
  assert.equal(sent(requests), "c");
  for (const number of [0, 1, 2]) await requests[number].reply(number);
  assert.equal(sent(requests), "cab");
  assert.deepEqual(confirmed.flat(), ["c", 0, "a", 1, "b", 2]);
});

test("an edit stays in storage until it is confirmed", async (t) => {
  const { requests } = openBrowser(t);
  const { status } = openOutbox("a");
  assert.deepEqual([Object.keys(localStorage), status.textContent], [["outbox:ada:a"], "Saving…"]);
  await requests[0].reply();
  assert.deepEqual([Object.keys(localStorage), status.textContent], [[], "Saved"]);
});

test("flushing during a send does not send the edit twice", (t) => {
  const { requests } = openBrowser(t);
  openOutbox("a").outbox.flush();
  assert.equal(sent(requests), "a");
});

for (const [cause, fail, advice] of [
  ["a lost connection", (request) => request.disconnect(), "retrying"],
  ["a server error", (request) => request.fail(500), "retrying"],
  ["an expired sign-in", (request) => request.fail(401), "sign in"],
]) {
  test(`after ${cause} an edit is resent under the same id, ahead of later ones`, async (t) => {
    const { requests, wait } = openBrowser(t);
    const { status } = openOutbox("ab");
    await fail(requests[0]);
    assert.deepEqual([sent(requests), status.textContent], ["a", `2 kept in this browser; ${advice}`]);
    await wait(RETRY_MS);
    await requests[1].reply();
    assert.deepEqual(
      requests.map(({ url }) => url),
      ["/edits/a", "/edits/a", "/edits/b"],
    );
  });
}

for (const code of [403, 404, 409, 413, 422]) {
  test(`a ${code} refuses one edit, and the next is sent`, async (t) => {
    const { requests } = openBrowser(t);
    const { status, refused } = openOutbox("ab");
    await requests[0].fail(code, "Too late.");
    await requests[1].reply();
    assert.deepEqual([sent(requests), refused, status.textContent], ["ab", [["a", "Too late."]], "1 not saved"]);
  });
}

test("a refused edit survives a reload, is not resent, and goes when dismissed", async (t) => {
  const { requests } = openBrowser(t);
  openOutbox("a");
  await requests[0].fail(409, "Too late.");
  const { outbox } = openOutbox();
  outbox.flush();
  assert.deepEqual([sent(requests), outbox.refused[0].refusal], ["a", "Too late."]);
  outbox.dismiss(outbox.refused[0]);
  assert.deepEqual([outbox.refused, Object.keys(localStorage)], [[], []]);
});

test("edits that an earlier release stored are sent in their order", async (t) => {
  const { requests } = openBrowser(t);
  localStorage.setItem("outbox:ada:a", '{"id":"a","url":"/edits/a","body":{"text":"a"},"order":10}');
  localStorage.setItem("outbox:ada:b", '{"id":"b","url":"/edits/b","body":{"text":"b"},"order":9}');
  openOutbox().outbox.flush();
  await requests[0].reply();
  assert.deepEqual(
    requests.map(({ method, url }) => `${method} ${url}`),
    ["PUT /edits/b", "PUT /edits/a"],
  );
});

test("the order survives reloads even if the clock is set back", (t) => {
  openBrowser(t);
  let now = 5000;
  t.mock.method(Date, "now", () => now--);
  openOutbox("ab");
  openOutbox("c");
  assert.equal(ids(openOutbox().outbox.waiting), "abc");
});

test("an outbox does not take the edits of one whose name begins the same", (t) => {
  openBrowser(t);
  openOutbox("a", "ada:/recordings/12");
  assert.deepEqual(openOutbox("", "ada:/recordings/1").outbox.waiting, []);
});

test("with storage full an edit is still sent, and the status says to keep the tab open", async (t) => {
  const { requests } = openBrowser(t);
  t.mock.method(localStorage, "setItem", () => assert.fail("Storage is full."));
  const { status } = openOutbox("a");
  await requests[0].disconnect();
  assert.equal(status.textContent, "1 unsaved, so keep this tab open; retrying");
});

test("leaving the page is questioned only while edits are waiting", async (t) => {
  const { requests } = openBrowser(t);
  const mayLeave = () => window.dispatchEvent(new Event("beforeunload", { cancelable: true }));
  openOutbox("a");
  assert.equal(mayLeave(), false);
  await requests[0].reply();
  assert.equal(mayLeave(), true);
});
