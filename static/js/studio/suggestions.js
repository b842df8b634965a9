// The recording's suggestions, and which of them are still open in this layer.

import { get } from "../api.js";
import { uncovered } from "./coverage.js";
import { followWords } from "./span-shifts.js";
import { extentOf, snapToTokens, spokenDuring } from "./text-ranges.js";
import { characters } from "./tokens.js";

/**
 * @import { Dismissal, Extent, TextRange } from "./types.js"
 * @typedef {Extent & { id: string, source: string, score: number | null, labels: string[], dismissed: boolean }} Sent
 * @typedef {{ extent: Extent, textRange?: TextRange }} Place
 * @typedef {Place & { id: string, source: string, score: number | null, labels: string[], spanId: string }} Suggestion
 */

const RETRY_MS = 5000;

/** Fires "change" when the open ones may have changed. */
export class Suggestions extends EventTarget {
  /** @type {Suggestion[]} Placed on the lines as they were when they arrived. */
  #fetched = [];
  /** @type {Suggestion[]} */
  #placed = [];
  /** @type {Suggestion[] | undefined} */
  #open;
  /** @type {Map<string, boolean>} */
  #dismissed = new Map();
  /** @type {Dismissal[] | undefined} During a fetch, those that its reply may not know of. */
  #recent;
  #isStale = false;

  /** @param {any} sync */
  constructor(sync) {
    super();
    this.sync = sync;
    this.contents = sync.contents;
    sync.addEventListener("suggestions", () => this.refresh());
    this.contents.addEventListener("lines", () => this.#place());
    this.contents.addEventListener("spans", () => this.#changed());
    this.contents.addEventListener("dismissals", (/** @type {CustomEvent} */ { detail }) => {
      this.#recent?.push(...detail);
      this.#dismiss(detail);
    });
  }

  /** Those that are neither dismissed nor taken, in time order. */
  get open() {
    const isWanted = (/** @type {Suggestion} */ { id, spanId }) =>
      !this.#dismissed.get(id) && this.contents.span(spanId)?.deleted !== false;
    this.#open ??= uncovered(this.#placed.filter(isWanted), this.contents);
    return this.#open;
  }

  async refresh() {
    this.#isStale = Boolean(this.#recent);
    if (this.#isStale) return;
    const { url, layer, outbox } = this.sync;
    /** @type {Dismissal[]} */
    const recent = outbox.waiting.flatMap((/** @type {any} */ { body }) => body.dismissals ?? []);
    this.#recent = recent;
    const reply = await get(`${url}/suggestions?layer=${layer ?? ""}`).catch(() => undefined);
    this.#recent = undefined;
    if (reply) this.#load(reply.suggestions, layer, recent);
    if (this.#isStale) this.refresh();
    else if (!reply) setTimeout(() => this.refresh(), RETRY_MS);
  }

  /**
   * @param {Sent[]} sent
   * @param {string | null} layer
   * @param {Dismissal[]} recent
   */
  #load(sent, layer, recent) {
    if (!sent.length && !this.#fetched.length) return;
    const known = new Map(this.#fetched.map((each) => [each.id, each]));
    this.#fetched = sent.flatMap(({ id, source, score, labels, start, end, quote, range }) => {
      // Where its words were corrected the server goes by time, which is rougher than following them.
      const earlier = known.get(id);
      const isCorrected = earlier?.extent.quote !== quote && this.contents.line(earlier?.textRange?.from.line.id);
      if (earlier && isCorrected) return { ...earlier, labels, spanId: spanIdOf(id, layer) };
      const extent = { start, end, quote, range };
      // The server does not know of the corrections that still wait here.
      const place = this.contents.matchesQuote(extent)
        ? { extent, textRange: this.contents.textRangeOf(extent) }
        : this.#placeOn(spokenDuring(this.contents.lines, start, end));
      return place ? { id, source, score, labels, spanId: spanIdOf(id, layer), ...place } : [];
    });
    this.#dismissed = new Map(sent.map(({ id, dismissed }) => [id, dismissed]));
    this.#dismiss(recent);
    this.#place();
  }

  /** @param {Dismissal[]} dismissals */
  #dismiss(dismissals) {
    for (const { suggestion_id, dismissed } of dismissals) this.#dismissed.set(suggestion_id, dismissed);
  }

  /** They stay on their words through corrections, and one whose words are deleted comes back with them. */
  #place() {
    const { lines } = this.contents;
    this.#placed = this.#fetched.flatMap((suggestion) => {
      const moved = suggestion.textRange && followWords(this.contents, suggestion.textRange);
      if (moved === suggestion.textRange) return suggestion;
      const { start, end } = suggestion.extent;
      const place = this.#placeOn(moved ? snapToTokens(lines, moved, characters) : spokenDuring(lines, start, end));
      return place ? { ...suggestion, ...place } : [];
    });
    this.#placed.sort((a, b) => a.extent.start - b.extent.start);
    this.#changed();
  }

  /** @param {TextRange | undefined} textRange */
  #placeOn(textRange) {
    return textRange && { textRange, extent: extentOf(this.contents.lines, textRange) };
  }

  #changed() {
    this.#open = undefined;
    this.dispatchEvent(new Event("change"));
  }
}

/**
 * Everyone in a layer gives a suggestion's span the same id, so two who accept it at once make one span.
 * @param {string} suggestionId
 * @param {string | null} layer
 */
function spanIdOf(suggestionId, layer) {
  const bits = (/** @type {string} */ id) => BigInt(`0x${id.replaceAll("-", "")}`);
  const digits = (bits(suggestionId) ^ bits(layer ?? "1")).toString(16).padStart(32, "0");
  return digits.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}
