// @ts-nocheck
import { correctionsBetween, placeOf } from "./corrections.js";
import { speakerChange } from "./merge-lines.js";
import { shiftersFor } from "./span-shifts.js";
import { extentOf, snapToTokens } from "./text-ranges.js";
import { characters } from "./tokens.js";

const BLANK_SPAN = { note: "", deleted: false, reference: [], passage_id: null };

/**
 * The lines and spans as the page shows them: the server's, with the edits that are still on their way. Edits
 * have the shape of the server's `Edit`. Fires "lines" and "spans" when they change, and "loading" before a load.
 * An edit's "dismissals" are only passed on.
 */
export class Contents extends EventTarget {
  lines = [];
  #lines = new Map();
  #spans = new Map();
  #sortedSpans;
  #isLoading = false;

  /** `applyWaiting` puts the unsent edits on top. The page is told only of the result. */
  load({ lines, spans }, applyWaiting = () => {}) {
    this.dispatchEvent(new Event("loading"));
    const shown = this.#lines;
    this.#setLines(lines);
    this.#spans = new Map(spans.map((span) => [span.id, span]));
    this.#isLoading = true;
    try {
      applyWaiting();
    } finally {
      this.#isLoading = false;
    }
    // An unchanged line stays the same object, so that it keeps its element and any selection in it.
    const signature = ({ text, start, end, words }) => JSON.stringify([text, start, end, words]);
    const reuse = (line, old = shown.get(line.id)) =>
      old && signature(old) === signature(line) ? Object.assign(old, { speaker: line.speaker }) : line;
    this.#setLines(this.lines.map((line) => reuse(line)));
    this.#notify("lines", "spans");
  }

  line(id) {
    return this.#lines.get(id);
  }

  /** Deleted spans are found too. */
  span(id) {
    return this.#spans.get(id);
  }

  /** Deleted spans count too. */
  get spanCount() {
    return this.#spans.size;
  }

  get spans() {
    this.#sortedSpans ??= [...this.#spans.values()]
      .filter((span) => !span.deleted)
      .sort((a, b) => a.extent.start - b.extent.start || b.extent.end - a.extent.end);
    return this.#sortedSpans;
  }

  /** Undefined for a span that is silent, or whose words are gone. */
  textRangeOf({ range }) {
    const [first, last] = [this.line(range?.start_line_id), this.line(range?.end_line_id)];
    if (!first || !last) return undefined;
    return { from: { line: first, offset: range.start_offset }, to: { line: last, offset: range.end_offset } };
  }

  /** Whether an extent's range, if it has one, still holds its quote. */
  matchesQuote(extent) {
    const textRange = this.textRangeOf(extent);
    return !extent.range || (textRange && extentOf(this.lines, textRange).quote === extent.quote);
  }

  /** Return the edit that undoes this one. Applying an edit twice does no harm. */
  apply({ corrections = [], speakers = [], spans = [], dismissals = [] }, version) {
    const fitting = corrections.filter((correction) => placeOf(this.lines, correction) >= 0);
    const undo = this.#applyCorrections(fitting, new Set(spans.map(({ id }) => id)));
    undo.speakers = speakers.flatMap((change) => this.#setSpeaker(change));
    const reverts = spans.flatMap((change) => this.#changeSpan(change, version)).reverse();
    // The server takes one change per span, so a span's changes are merged, and its earliest state wins.
    const bySpan = Map.groupBy([...reverts, ...undo.spans], ({ id }) => id);
    undo.spans = [...bySpan].map(([id, changes]) => Object.assign({}, ...changes, { seen: this.span(id) }));
    if (dismissals.length) {
      undo.dismissals = dismissals.map((each) => ({ ...each, dismissed: !each.dismissed }));
      this.dispatchEvent(new CustomEvent("dismissals", { detail: dismissals }));
    }
    this.#notify(...(corrections.length || speakers.length ? ["lines"] : []), "spans");
    return undo;
  }

  updateSpans(spans) {
    for (const span of spans) this.#spans.set(span.id, span);
    this.#notify("spans");
  }

  #changeSpan({ id, version: _, seen: __, suggestion_id: ___, ...fields }, version) {
    const old = this.span(id);
    if (!old && !(fields.extent && fields.labels)) return [];
    this.#spans.set(id, { ...(old ?? BLANK_SPAN), ...fields, id, version });
    const previous = old ? Object.keys(fields).map((name) => [name, old[name]]) : [["deleted", true]];
    return [{ id, ...Object.fromEntries(previous) }];
  }

  #setSpeaker({ speaker, line_ids }) {
    const lines = line_ids.flatMap((id) => this.line(id) ?? []);
    const previous = Map.groupBy(lines, (line) => line.speaker);
    for (const line of lines) line.speaker = speaker;
    return [...previous].map(([speaker, lines]) => speakerChange(speaker, lines));
  }

  #applyCorrections(corrections, changedIds) {
    const undo = { corrections: [], spans: [] };
    if (!corrections.length) return undo;
    const [earlier, shifters, replacements] = [this.lines, new Map(), new Map()];
    for (const { before, after } of corrections) {
      const [old, lines] = [before.map(({ id }) => this.line(id)), after.map((line) => ({ ...line }))];
      for (const [line, shifter] of shiftersFor(old, lines)) shifters.set(line, shifter);
      for (const line of old) replacements.set(line, line === old[0] ? lines : []);
    }
    const indexes = [...shifters.keys()].map((line) => line.index);
    const touched = [...this.#spans.values()].flatMap((span) => {
      const { from, to } = this.textRangeOf(span.extent) ?? {};
      if (!from || !indexes.some((index) => from.line.index <= index && index <= to.line.index)) return [];
      const moved = { from: shifters.get(from.line)?.from(from) ?? from, to: shifters.get(to.line)?.to(to) ?? to };
      return [{ span, moved, old: { start: from.line, end: to.line } }];
    });
    const lines = earlier.flatMap((line) => replacements.get(line) ?? line);
    this.#setLines(earlier.length ? lines : corrections[0].after.map((line) => ({ ...line })));
    undo.corrections = correctionsBetween(this.lines, earlier);
    for (const { span, moved, old } of touched) {
      const textRange = this.lines.length && snapToTokens(this.lines, moved, characters);
      const extent = textRange ? extentOf(this.lines, textRange) : { ...span.extent, range: null };
      // A span keeps its times, unless its line has been given others.
      for (const bound of ["start", "end"]) if (!this.#isRetimed(old[bound])) extent[bound] = span.extent[bound];
      // One that has only moved with its words will move back with them.
      const isChanged = ["quote", "start", "end"].some((name) => extent[name] !== span.extent[name]);
      if (isChanged || !textRange || changedIds.has(span.id)) undo.spans.push({ id: span.id, extent: span.extent });
      this.#spans.set(span.id, { ...span, extent });
    }
    return undo;
  }

  #isRetimed({ id, text, start, end }) {
    const line = this.line(id);
    return line?.text === text && (line.start !== start || line.end !== end);
  }

  #setLines(lines) {
    for (const [index, line] of lines.entries()) line.index = index;
    this.lines = lines;
    this.#lines = new Map(lines.map((line) => [line.id, line]));
  }

  #notify(...names) {
    this.#sortedSpans = undefined;
    if (!this.#isLoading) for (const name of names) this.dispatchEvent(new Event(name));
  }
}
