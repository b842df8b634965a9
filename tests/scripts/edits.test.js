import assert from "node:assert/strict";
import { test } from "node:test";
import { CachedValue } from "../../static/js/cached-value.js";
import { Contents } from "../../static/js/studio/contents.js";
import { EditHistory } from "../../static/js/studio/history.js";
import { Sync } from "../../static/js/studio/sync.js";
import { extentOf, rangeBetween } from "../../static/js/studio/text-ranges.js";
import { words } from "../../static/js/studio/tokens.js";
import { element, openBrowser } from "./browser.js";
import { contentsOf, correcting, markedText, seeded, snapshot, storedOf } from "./transcripts.js";

const VOCABULARY = ["add", "the", "The", "buffer,", "buffer", "🧪", "µl", "spin", "缓冲液"];
const noting = (note) => ({ spans: [{ id: "S0", note }] });

function randomEdit(contents, random) {
  const pick = (items) => items[random(items.length)];
  const line = pick(contents.lines);
  const said = line.text.split(" ");
  const [at, span] = [random(said.length), pick(contents.spans)];
  const [first, last] = [pick(words(line)), pick(words(pick(contents.lines.slice(line.index))))];
  const range = rangeBetween(first, { line: last.line, offset: last.stop });
  const extent = range && extentOf(contents.lines, range);
  const next = contents.lines[line.index + 1];
  const edits = [
    () => correcting(contents, [line.index], said.toSpliced(at, random(3), pick(VOCABULARY)).join(" ")),
    () => at && correcting(contents, [line.index], said.toSpliced(at, 1 + random(2)).join(" ")),
    () => at && correcting(contents, [line.index], said.slice(0, at).join(" "), said.slice(at).join(" ")),
    () => next && correcting(contents, [line.index, next.index], `${line.text} ${next.text}`),
    () => ({ speakers: [{ speaker: pick(["Bo", "Cy"]), line_ids: [line.id, ...(next ? [next.id] : [])] }] }),
    () => extent && { spans: [{ id: `new-${random(1e9)}`, extent, labels: ["PLAN"] }] },
    () => span && extent && { spans: [{ id: span.id, extent, note: pick(VOCABULARY) }] },
    () => span && { spans: [{ id: span.id, deleted: true }] },
  ];
  return pick(edits)() || randomEdit(contents, random);
}

function forRandomEdits(check) {
  for (let seed = 1; seed <= 20; seed++) {
    const contents = contentsOf("[add the] 🧪 buffer, [then", "spin] the [µl] down", "and [wait] a while");
    const random = seeded(seed);
    check(
      contents,
      Array(12).fill(() => randomEdit(contents, random)),
      `seed ${seed}`,
    );
  }
}

test("undoing any run of edits restores each earlier state, and redoing restores each later one", () => {
  forRandomEdits((contents, makeEdits, seed) => {
    const undos = makeEdits.map((makeEdit) => [snapshot(contents), contents.apply(makeEdit())]);
    const replay = (steps) =>
      steps.toReversed().map(([expected, edit]) => {
        const step = [snapshot(contents), contents.apply(edit)];
        assert.deepEqual(snapshot(contents), expected, seed);
        return step;
      });
    replay(replay(undos));
  });
});

test("after any edit, every attached span quotes the words that it covers", () => {
  forRandomEdits((contents, makeEdits, seed) => {
    for (const makeEdit of makeEdits) {
      contents.apply(makeEdit());
      for (const { extent } of contents.spans) assert.ok(contents.matchesQuote(extent), seed);
    }
  });
});

test("applying any edit a second time changes nothing", () => {
  forRandomEdits((contents, makeEdits, seed) => {
    for (const makeEdit of makeEdits) {
      const edit = makeEdit();
      contents.apply(edit);
      const once = snapshot(contents);
      contents.apply(edit);
      assert.deepEqual(snapshot(contents), once, seed);
    }
  });
});

test("an edit that changes a span twice is undone to the span's first state", () => {
  const contents = contentsOf("[add]");
  contents.apply(contents.apply({ spans: [...noting("one").spans, ...noting("two").spans] }));
  assert.equal(contents.span("S0").note, "");
});

test("redoing a correction changes a span under it once, since the server would refuse a second change", () => {
  const contents = contentsOf("add [the buffer]");
  const redo = contents.apply(contents.apply(correcting(contents, [0], "now add the cold buffer")));
  assert.equal(redo.spans.length, 1);
  contents.apply(redo);
  assert.deepEqual(markedText(contents), ["now add [the cold buffer]"]);
});

test("a change to an unknown span is ignored", () => {
  const contents = contentsOf("add");
  assert.deepEqual(contents.apply(noting("lost")).spans, []);
  assert.equal(contents.span("S0"), undefined);
});

test("loading again keeps the objects of unchanged lines only", () => {
  const contents = contentsOf("add it", "then spin");
  const [first] = contents.lines;
  contents.load(storedOf("add it", "then wait"));
  assert.equal(contents.lines[0], first);
  assert.equal(contents.lines[1].text, "then wait");
});

const onServer = (text = "add [buffer]", version = 1) => ({
  ...storedOf(text),
  version,
  change_count: version,
  layer: "",
});

function openStudio() {
  const contents = new Contents();
  const sync = new Sync(contents, { url: "/r", contentsUrl: "/r/contents", account: "ada" }, element());
  sync.start(onServer());
  return { contents, sync, history: new EditHistory(sync, new CachedValue(sessionStorage, "history", "ada", 3)) };
}

test("each edit is sent with the version of the span that it was based on", async (t) => {
  const { requests } = openBrowser(t);
  const { history } = openStudio();
  history.do(noting("one"), "the note");
  history.do(noting("two"), "the note");
  await requests[0].reply({ version: 1, layer: "" });
  assert.deepEqual(
    requests.map(({ body }) => body.spans[0].version),
    ["v1", requests[0].url.split("/").at(-1)],
  );
});

test("after a reload, unsent edits are shown on top of the server's contents and can be undone", (t) => {
  openBrowser(t);
  const { contents, history } = openStudio();
  history.do(correcting(contents, [0], "now add buffer"), "the correction");
  window.dispatchEvent(new Event("pagehide"));
  const reloaded = openStudio();
  assert.deepEqual(markedText(reloaded.contents), ["now add [buffer]"]);
  reloaded.history.undo();
  assert.deepEqual(markedText(reloaded.contents), ["add [buffer]"]);
});

test("an edit that clashes gives way to the server's contents", async (t) => {
  const { requests } = openBrowser(t);
  const { contents, history, sync } = openStudio();
  history.do(correcting(contents, [0], "pour buffer"), "the correction");
  await requests[0].fail(409, "Someone else changed this line.");
  await requests[1].reply(onServer("mix [buffer]", 2));
  assert.deepEqual([markedText(contents), sync.outbox.refused.length], [["mix [buffer]"], 1]);
});

test("an edit that met another is merged and sent again, but not for ever", async (t) => {
  const { requests } = openBrowser(t);
  const { contents, history, sync } = openStudio();
  history.do(correcting(contents, [0], "pour buffer"), "the correction");
  await requests[0].fail(409, "Someone else changed this line.");
  await requests[1].reply(onServer("add [buffer] now", 2));
  assert.deepEqual([requests[2].url, markedText(contents)], [requests[0].url, ["pour [buffer] now"]]);
  await requests[2].fail(409, "Someone else changed this line.");
  await requests[3].reply(onServer("add [buffer] now", 2));
  await requests[4].reply(onServer("add [buffer] now", 2));
  assert.deepEqual([requests.length, sync.outbox.refused.length], [5, 1]);
});

test("undoing a correction keeps what someone else has since changed in the line", (t) => {
  openBrowser(t);
  const { contents, history } = openStudio();
  history.do(correcting(contents, [0], "pour buffer"), "the correction");
  contents.apply(correcting(contents, [0], "pour buffer now"));
  history.undo();
  assert.deepEqual(markedText(contents), ["add [buffer] now"]);
});

test("undoing a correction does not put a span where its words no longer are", (t) => {
  openBrowser(t);
  const { contents, history } = openStudio();
  contents.load(storedOf("add [the", "cold buffer]"));
  history.do(correcting(contents, [1], "warm buffer"), "the correction");
  contents.load(storedOf("now add [the", "warm buffer]"));
  history.undo();
  assert.deepEqual(markedText(contents), ["now add [the", "cold buffer]"]);
});

test("undoing a correction sends no span that has only moved with its words", () => {
  const contents = contentsOf("[add] the [buffer]");
  assert.deepEqual(contents.apply(correcting(contents, [0], "add the cold buffer")).spans, []);
});

test("a step that is too large to undo is kept", (t) => {
  openBrowser(t);
  const { contents, history } = openStudio();
  history.do(noting("x".repeat(400_000)), "the note");
  history.past[0].edit.spans[0].note = "y".repeat(700_000);
  history.undo();
  assert.deepEqual([contents.span("S0").note[0], history.past.length], ["x", 1]);
});

test("loading tells the page once, however many edits are waiting", (t) => {
  openBrowser(t);
  const { contents, history, sync } = openStudio();
  for (const verb of ["pour", "mix", "stir"]) history.do(correcting(contents, [0], `${verb} buffer`), "the correction");
  const [[line], shown] = [contents.lines, []];
  contents.addEventListener("lines", () => shown.push(contents.lines[0]));
  sync.start(onServer());
  assert.ok(shown.length === 1 && shown[0] === line);
});

test("contents that were read before an edit was confirmed do not remove that edit", async (t) => {
  const { requests } = openBrowser(t);
  const { contents, sync, history } = openStudio();
  sync.refresh();
  history.do(noting("mine"), "the note");
  await requests[1].reply({ version: 1, layer: "" });
  await requests[0].reply(onServer());
  assert.equal(contents.span("S0").note, "mine");
});

test("an edit that is too large is neither shown nor sent", (t) => {
  const { requests } = openBrowser(t);
  const { contents, history } = openStudio();
  assert.equal(history.do(noting("x".repeat(1_000_000)), "the note"), false);
  assert.deepEqual([contents.span("S0").note, requests], ["", []]);
});

test("undo does not overwrite a later change by someone else", (t) => {
  const { toast } = openBrowser(t);
  const { contents, history } = openStudio();
  history.do(noting("mine"), "the note");
  contents.updateSpans([{ ...contents.span("S0"), note: "theirs" }]);
  history.undo();
  assert.equal(contents.span("S0").note, "theirs");
  assert.equal(toast.textContent, "Passed over the note, which was changed elsewhere.");
});

test("a new edit leaves nothing to redo", (t) => {
  openBrowser(t);
  const { contents, history } = openStudio();
  history.do(noting("one"), "the note");
  history.undo();
  history.do({ spans: [{ id: "S0", labels: ["PLAN"] }] }, "the change of label");
  history.redo();
  assert.equal(contents.span("S0").note, "");
});

test("an undo history that an earlier release stored can be used", (t) => {
  const { toast } = openBrowser(t);
  const edit = { corrections: [], speakers: [], ...noting("earlier") };
  sessionStorage.setItem(
    "history:ada",
    JSON.stringify({ past: [{ edit, says: "the note", left: noting("").spans }], future: [] }),
  );
  const { contents, history } = openStudio();
  history.undo();
  assert.deepEqual([contents.span("S0").note, toast.textContent], ["earlier", "Undid the note."]);
});

test("only the most recently written cached values of a kind are kept", (t) => {
  openBrowser(t);
  const [a, b, c] = ["a", "b", "c"].map((name) => new CachedValue(localStorage, "position", name, 2));
  for (const [number, cached] of [a, b, a, c].entries()) cached.write(number);
  assert.deepEqual([a.read(), b.read(), c.read()], [2, null, 3]);
});
