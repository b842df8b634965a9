import assert from "node:assert/strict";
import { test } from "node:test";
import { compareLayers, settlementEdit } from "../../static/js/adjudication/differences.js";
import { Layers } from "../../static/js/adjudication/layers.js";
import { storedOf } from "./transcripts.js";

/** Each argument is the same line, with that layer's spans in brackets. `change` may alter the stored contents. */
function layersOf(ada, bo, { agreed = ada.replace(/[[\]]/g, ""), change = () => {} } = {}) {
  const spansOf = (layer, text) => storedOf(text).spans.map((span) => ({ ...span, id: `${layer}-${span.id}`, layer }));
  const stored = {
    ...storedOf(agreed),
    layered: [...spansOf("ada", ada), ...spansOf("bo", bo)],
    earlier: [],
    settled: [],
  };
  change(stored);
  const layers = new Layers();
  layers.load(stored);
  return layers;
}

const compare = (layers) => compareLayers(layers, ["ada", "bo"]);

function summary(layers) {
  const quotes = ({ claims }) => claims.map(({ spans }) => spans[0].extent.quote).join(" | ");
  const { agreements, differences } = compare(layers);
  return { agree: agreements.map(quotes), differ: differences.map(quotes) };
}

test("identical spans agree, overlapping ones make one difference, and a lone one makes another", () => {
  const layers = layersOf("[add it] then [spin it] down and [wait]", "[add it] then spin [it down] and wait");
  assert.deepEqual(summary(layers), { agree: ["add it | add it"], differ: ["spin it | it down", "wait"] });
});

test("time that only one was given is their work, unless the other still has a different span there", () => {
  const partly = (ada, bo, stretch) =>
    summary(layersOf(ada, bo, { change: (stored) => Object.assign(stored, { stretches: { bo: stretch } }) }));
  const later = [1000, 2000];
  assert.deepEqual(partly("[add it] then [spin]", "add it then spin", later), {
    agree: ["add it", "spin"],
    differ: [],
  });
  assert.deepEqual(partly("[add it] then spin", "add it then spin", [0, 1000]), { agree: [], differ: ["add it"] });
  assert.deepEqual(partly("[add it] then [spin]", "[add] it [then] [spin]", later), {
    agree: ["spin | spin"],
    differ: ["add it | add", "then"],
  });
});

test("a long span gathers all that it overlaps into one difference", () => {
  const layers = layersOf("[add it then spin]", "add [it] then [spin]");
  assert.deepEqual(summary(layers).differ, ["add it then spin | it | spin"]);
});

test("labels must match, in any order", () => {
  const labelled = (...labels) => {
    const change = ({ layered }) => labels.map((each, index) => Object.assign(layered[index], { labels: each }));
    return summary(layersOf("[add]", "[add]", { change })).agree.length;
  };
  assert.equal(labelled(["GOAL", "PLAN"], ["PLAN", "GOAL"]), 1);
  assert.equal(labelled(["GOAL"], ["PLAN"]), 0);
});

test("an agreement that overlaps a different agreed span is a difference", () => {
  const layers = layersOf("[add it] now", "[add it] now", { agreed: "add [it now]" });
  assert.deepEqual(summary(layers), { agree: [], differ: ["add it | add it"] });
});

test("a ruling replaces the agreed span and closes the difference, and undoing reopens it", () => {
  const layers = layersOf("[add it] now", "[add] it now", { agreed: "add [it now]" });
  const quotes = () => layers.spans.map(({ extent }) => extent.quote);
  const [group] = compare(layers).differences;
  const undo = layers.apply(settlementEdit(layers, group, [group.claims[0]]));
  assert.deepEqual([quotes(), summary(layers).differ], [["add it"], []]);
  layers.apply(undo);
  assert.deepEqual([quotes(), summary(layers).differ], [["it now"], ["add it | add"]]);
});

test("a ruling leaves alone an agreed span that is already as wanted", () => {
  const layers = layersOf("[add it]", "[add] it", { agreed: "[add it]" });
  const [group] = compare(layers).differences;
  assert.deepEqual(settlementEdit(layers, group, [group.claims[0]]).spans, []);
});

test("a settled span comes up again once its annotator changes it", () => {
  const settledAt = (version) =>
    layersOf("[add]", "add", { change: ({ settled }) => settled.push(["ada-S0", version]) });
  assert.deepEqual(summary(settledAt("v1")).differ, []);
  assert.deepEqual(summary(settledAt("v0")).differ, ["add"]);
});

test("a passage is copied with its highlights", () => {
  const change = ({ layered }) => Object.assign(layered[1], { layer: "ada", passage_id: "ada-S0" });
  const layers = layersOf("[add it]", "add [it]", { change });
  const [group] = compare(layers).differences;
  const [passage, highlight] = settlementEdit(layers, group, group.claims).spans;
  assert.deepEqual([passage.passage_id, highlight.passage_id, highlight.extent.quote], [null, passage.id, "it"]);
  assert.notEqual(passage.id, "ada-S0");
});

test("a span that is taken names every annotator's span that it repeats", () => {
  const layers = layersOf("[add it] now", "[add it] now");
  const [group] = compare(layers).agreements;
  const [copy] = settlementEdit(layers, group, group.claims).spans;
  assert.deepEqual(
    copy.copy_of.map((id) => id.split("-")[0]),
    ["ada", "bo"],
  );
});
