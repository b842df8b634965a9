import assert from "node:assert/strict";
import { test } from "node:test";
import { Contents } from "../../static/js/studio/contents.js";
import { correctionsBetween, placeOf, rewritten } from "../../static/js/studio/corrections.js";
import { merge } from "../../static/js/studio/merge.js";
import { lastAtOrBefore } from "../../static/js/time.js";
import { seeded } from "./transcripts.js";

const SEEDS = 60;

const wordsOf = (lines) => lines.flatMap((line) => line.text.split(" "));

function contentsWith(lines) {
  const contents = new Contents();
  contents.load({ lines: structuredClone(lines), spans: [] });
  return contents;
}

/** People who correct one transcript in long spells offline. Every word is new, so that each can be followed. */
class Study {
  written = [];
  givenUp = new Set();

  constructor(seed) {
    this.random = seeded(seed);
    const lines = [0, 10, 20, 30, 40].map((start) => this.line(5, start, start + 8));
    this.stored = contentsWith(lines);
    this.people = [1, 2, 3].map(() => ({ contents: contentsWith(lines), waiting: [], refused: [] }));
  }

  words(count) {
    const words = Array.from({ length: count }, (_, number) => `w${this.written.length + number}`);
    this.written.push(...words);
    return words;
  }

  line(count, start, end) {
    const text = this.words(count).join(" ");
    return { id: text, text, speaker: "Ada", start, end, words: [] };
  }

  edit({ contents, waiting }) {
    const [{ lines }, { random }] = [contents, this];
    const line = lines[random(lines.length)];
    const [said, next] = [line.text.split(" "), lines[line.index + 1]];
    const at = random(said.length);
    const reword = () => {
      for (const word of said.splice(at, random(2), ...this.words(random(3)))) this.givenUp.add(word);
      return rewritten(lines, [line], [said.join(" ")]);
    };
    const add = (start = 10 * random(5) + 8.5) =>
      lines.toSpliced(lastAtOrBefore(lines, "start", start) + 1, 0, this.line(1, start, start + 0.4));
    const split = () => rewritten(lines, [line], [said.slice(0, at).join(" "), said.slice(at).join(" ")]);
    const join = () => (next ? rewritten(lines, [line, next], [`${line.text} ${next.text}`]) : lines);
    const edit = { corrections: correctionsBetween(lines, [reword, reword, add, split, join][random(5)]()) };
    contents.apply(edit);
    waiting.push(edit);
  }

  send(person) {
    for (const edit of person.waiting.splice(0)) {
      if (merge(this.stored, edit).clashes.length) person.refused.push(edit);
      else this.store(edit);
    }
    person.contents = contentsWith(this.stored.lines);
  }

  choose(person) {
    for (const edit of person.refused.splice(0)) {
      const [winner, loser] = this.random(2) ? ["mine", "theirs"] : ["theirs", "mine"];
      for (const clash of merge(this.stored, edit).clashes) {
        for (const word of clash[loser].split(" ")) this.givenUp.add(word);
      }
      this.store(edit, winner);
    }
  }

  store(edit, preferred) {
    const old = wordsOf(this.stored.lines);
    const merged = merge(this.stored, edit, preferred).edit;
    assert.ok(merged.corrections.every((correction) => placeOf(this.stored.lines, correction) >= 0));
    this.stored.apply(merged);
    const words = wordsOf(this.stored.lines);
    assert.equal(words.length, new Set(words).size);
    assert.deepEqual(
      words.filter((word) => old.includes(word)),
      old.filter((word) => words.includes(word)),
    );
  }
}

test("long chains of corrections by three people double or move no word, and lose only those that someone gave up", () => {
  for (let seed = 1; seed <= SEEDS; seed++) {
    const study = new Study(seed);
    for (let step = 0; step < 40; step++) {
      const person = study.people[study.random(3)];
      study.edit(person);
      if (!study.random(8)) study.send(person);
    }
    for (const person of study.people) {
      study.send(person);
      study.choose(person);
    }
    const kept = new Set([...wordsOf(study.stored.lines), ...study.givenUp]);
    assert.deepEqual(
      study.written.filter((word) => !kept.has(word)),
      [],
      `seed ${seed}`,
    );
  }
});
