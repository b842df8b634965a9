import { characters } from "./pieces.js";
import { replacing, shift } from "./rewriting.js";
import { extentOf, snap } from "./stretches.js";

const BLANK_SPAN = { note: "", deleted: false, reference: [], passage_id: null };

/**
 * The lines and spans as the page shows them: the server's, with the edits that are still on their way. Edits
 * have the shape of the server's `Edit`. Fires "lines" and "spans" when they change.
 */
export class Contents extends EventTarget {
  lines = [];
  #lines = new Map();
  #spans = new Map();
  #inOrder;

  load({ lines, spans }) {
    // A line that is as it was keeps its identity, and so its place on the page and any selection in it.
    const gist = ({ text, start, end, words }) => JSON.stringify([text, start, end, words]);
    const kept = (line, old = this.line(line.id)) =>
      old && gist(old) === gist(line) ? Object.assign(old, { speaker: line.speaker }) : line;
    this.#setLines(lines.map((line) => kept(line)));
    this.#spans = new Map(spans.map((span) => [span.id, span]));
    this.#announce("lines", "spans");
  }

  line(id) {
    return this.#lines.get(id);
  }

  /** Deleted spans are found too. */
  span(id) {
    return this.#spans.get(id);
  }

  /** The spans that are not deleted, by time. */
  get spans() {
    this.#inOrder ??= [...this.#spans.values()]
      .filter((span) => !span.deleted)
      .sort((a, b) => a.extent.start - b.extent.start || b.extent.end - a.extent.end);
    return this.#inOrder;
  }

  /** Nothing for a span that is silent, or whose words are gone. */
  stretchOf({ range }) {
    const [first, last] = [this.line(range?.start_line_id), this.line(range?.end_line_id)];
    if (!first || !last) return undefined;
    return { from: { line: first, offset: range.start_offset }, to: { line: last, offset: range.end_offset } };
  }

  /** Whether an extent's range, if it has one, still holds its quote. */
  holds(extent) {
    const stretch = this.stretchOf(extent);
    return !extent.range || (stretch && extentOf(this.lines, stretch).quote === extent.quote);
  }

  /** Whether the lines that a correction replaces are there as it saw them. */
  reads({ before }) {
    const first = this.line(before[0].id)?.index;
    return before.every(({ id, text }, n) => this.lines[first + n]?.id === id && this.line(id).text === text);
  }

  /** Return the edit that undoes this one. Applying an edit twice does no harm. */
  apply({ corrections = [], speakers = [], spans = [] }, version) {
    const undo = this.#correct(corrections.filter((correction) => this.reads(correction)));
    undo.speakers = speakers.flatMap((attribution) => this.#attribute(attribution));
    undo.spans.push(...spans.flatMap((change) => this.#change(change, version)).reverse());
    this.#announce(...(corrections.length || speakers.length ? ["lines"] : []), "spans");
    return undo;
  }

  /** Take the server's word for where spans are. */
  adopt(spans) {
    for (const span of spans) this.#spans.set(span.id, span);
    this.#announce("spans");
  }

  #change({ id, version: _, ...fields }, version) {
    const old = this.span(id);
    if (!old && !(fields.extent && fields.labels)) return [];
    this.#spans.set(id, { ...(old ?? BLANK_SPAN), ...fields, id, version });
    const former = old ? Object.keys(fields).map((name) => [name, old[name]]) : [["deleted", true]];
    return [{ id, ...Object.fromEntries(former) }];
  }

  #attribute({ speaker, line_ids }) {
    const lines = line_ids.flatMap((id) => this.line(id) ?? []);
    const former = Map.groupBy(lines, (line) => line.speaker);
    for (const line of lines) line.speaker = speaker;
    return [...former].map(([speaker, lines]) => ({ speaker, line_ids: lines.map((line) => line.id) }));
  }

  #correct(corrections) {
    const undo = { corrections: [], spans: [] };
    if (!corrections.length) return undo;
    const [shifts, successors] = [new Map(), new Map()];
    for (const { before, after } of corrections) {
      const [old, lines] = [before.map(({ id }) => this.line(id)), after.map((line) => ({ ...line }))];
      const moves = shift(old, lines);
      for (const line of old) {
        shifts.set(line, moves);
        successors.set(line, line === old[0] ? lines : []);
      }
      undo.corrections.push(replacing(lines, old));
    }
    const indexes = [...shifts.keys()].map((line) => line.index);
    const touched = [...this.#spans.values()].flatMap((span) => {
      const { from, to } = this.stretchOf(span.extent) ?? {};
      if (!from || !indexes.some((index) => from.line.index <= index && index <= to.line.index)) return [];
      return [[span, { from: shifts.get(from.line)?.from(from) ?? from, to: shifts.get(to.line)?.to(to) ?? to }]];
    });
    this.#setLines(this.lines.flatMap((line) => successors.get(line) ?? line));
    for (const [span, moved] of touched) {
      const stretch = snap(this.lines, moved, characters);
      const { quote, range } = stretch ? extentOf(this.lines, stretch) : { quote: span.extent.quote, range: null };
      undo.spans.push({ id: span.id, extent: span.extent });
      this.#spans.set(span.id, { ...span, extent: { ...span.extent, quote, range } });
    }
    return undo;
  }

  #setLines(lines) {
    for (const [index, line] of lines.entries()) line.index = index;
    this.lines = lines;
    this.#lines = new Map(lines.map((line) => [line.id, line]));
  }

  #announce(...names) {
    this.#inOrder = undefined;
    for (const name of names) this.dispatchEvent(new Event(name));
  }
}
