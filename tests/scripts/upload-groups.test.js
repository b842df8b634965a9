import assert from "node:assert/strict";
import { test } from "node:test";
import { nameNote, possibleRecordings, suggestedRecording, uploadsOf } from "../../static/js/upload/groups.js";

const group = (name, type = "video/mp4") => ({ files: [{ name, type, size: 5 }] });
const recording = (name, sizes) => ({ id: name, name, sizes, ready: sizes.length > 0, tracks: ["mic"] });

test("a microphone is suggested only where there is one video", () => {
  const [head, bench, mic] = [group("head.mp4"), group("bench.mp4"), group("mic.wav", "audio/wav")];
  assert.equal(suggestedRecording(mic, [head, bench, mic]), undefined);
  bench.trackOf = head;
  assert.equal(suggestedRecording(mic, [head, bench, mic]), head);
});

test("a track has no tracks of its own, and joins only a recording with media", () => {
  const [head, bench, mic] = [group("head.mp4"), group("bench.mp4"), group("mic.wav")];
  const [groups, existing] = [
    [head, bench, mic],
    [recording("old", [1]), recording("bare", [])],
  ];
  bench.trackOf = head;
  assert.deepEqual(possibleRecordings(head, groups, existing), []);
  assert.deepEqual(possibleRecordings(mic, groups, existing), [head, existing[0]]);
  mic.trackOf = existing[0];
  const [first, second] = uploadsOf(groups);
  assert.deepEqual([first.tracks[0].name, second.track_of], ["bench", "old"]);
});

test("a name is taken only by other files", () => {
  const existing = [recording("other", [1]), recording("same", [5]), recording("bare", [])];
  const groups = ["other.mp4", "same.mp4", "bare.mp4", "mic.wav", "mic.mp3", "mic.m4a"].map((name) => group(name));
  groups[5].trackOf = existing[0];
  const taken = groups.map((each) => Boolean(nameNote(each, groups, existing).taken));
  assert.deepEqual(taken, [true, false, false, false, true, true]);
});
