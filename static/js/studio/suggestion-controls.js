// Working through the suggestions: going to one, accepting it and dismissing it.

import { formatPeriod } from "../time.js";
import { afterPaint, byId, formatCount, partsOf, toast } from "../ui.js";
import { contains } from "./text-ranges.js";

/**
 * @import { CachedValue } from "../cached-value.js"
 * @import { Suggestion, Suggestions } from "./suggestions.js"
 * @import { Edit, Line, TextRange } from "./types.js"
 */

const DOUBLE_PRESS_MS = 250; // too short a time to have read the next suggestion

/** Fires "change" when the shown suggestions or the chosen one may have changed. */
export class SuggestionControls extends EventTarget {
  #decidedAt = -Infinity;
  #isHidden;
  #summary = /** @type {any} */ (partsOf(byId("suggestion-summary")));
  #bar = /** @type {any} */ (partsOf(byId("suggestion")));

  /**
   * @param {Suggestions} suggestions
   * @param {any} labelling
   * @param {CachedValue} hiddenSetting
   */
  constructor(suggestions, labelling, hiddenSetting) {
    super();
    this.suggestions = suggestions;
    this.labelling = labelling;
    this.hiddenSetting = hiddenSetting;
    this.#isHidden = Boolean(hiddenSetting.read());
    suggestions.addEventListener("change", () => this.#update());
    suggestions.addEventListener(
      "change",
      afterPaint(() => this.#showSummary()),
    );
    labelling.addEventListener("change", () => this.#update());
    labelling.history.addEventListener("step", (/** @type {CustomEvent} */ { detail }) => this.#returnTo(detail));
    for (const { next } of [this.#summary, this.#bar]) next.addEventListener("click", () => this.#step(true));
    this.#summary.toggle.addEventListener("click", () => this.#toggle());
    this.#bar.accept.addEventListener("click", (/** @type {Event} */ event) => this.#accept(event));
    this.#bar.dismiss.addEventListener("click", (/** @type {Event} */ event) => this.#dismiss(event));
    // After the last suggestion, the second half of a double click would land on another button.
    const { parentElement } = this.#bar.element;
    const stopSecondClick = (/** @type {MouseEvent} */ event) =>
      event.detail > 1 && event.timeStamp - this.#decidedAt < 1000 && event.stopPropagation();
    for (const each of [parentElement, byId("labels")]) each.addEventListener("click", stopSecondClick, true);
  }

  get keys() {
    return {
      d: (/** @type {KeyboardEvent} */ { shiftKey }) => this.#step(!shiftKey),
      e: (/** @type {Event} */ event) => this.#accept(event),
      x: (/** @type {Event} */ event) => this.#dismiss(event),
      q: (/** @type {KeyboardEvent} */ { repeat }) => repeat || this.#toggle(),
    };
  }

  get shown() {
    return this.#isHidden ? [] : this.suggestions.open;
  }

  get chosen() {
    const { suggestionId } = this.labelling;
    return suggestionId ? this.shown.find(({ id }) => id === suggestionId) : undefined;
  }

  /**
   * Handles a label's key or button, and returns whether it was meant for a suggestion. Selected words come first.
   * @param {string} label
   * @param {Event} event
   */
  acceptAs(label, event) {
    if (this.labelling.selection.textRange) return false;
    if (!this.chosen) return this.#isRepeat(event);
    this.#accept(event, [label]);
    return true;
  }

  /**
   * Choose the suggestion on the clicked words or, for a click in the margin, the first that starts in the line.
   * @param {Line} line
   * @param {TextRange} [clicked]
   */
  chooseAt(line, clicked) {
    const found = this.shown.find(
      ({ textRange }) => textRange && (clicked ? contains(textRange, clicked) : textRange.from.line === line),
    );
    if (found) this.labelling.chooseSuggestion(found.id);
  }

  /**
   * @param {Event} event
   * @param {string[]} [labels]
   */
  #accept(event, labels) {
    this.#decide(event, "the accepted suggestion", ({ id, spanId, extent, labels: suggested }) => ({
      spans: [{ id: spanId, suggestion_id: id, extent, labels: labels ?? suggested, note: "", deleted: false }],
    }));
  }

  /** @param {Event} event */
  #dismiss(event) {
    this.#decide(event, "the dismissal", ({ id }) => ({ dismissals: [{ suggestion_id: id, dismissed: true }] }));
  }

  /**
   * @param {Event} event
   * @param {string} description
   * @param {(suggestion: Suggestion) => Edit} editFor
   */
  #decide(event, description, editFor) {
    const { chosen, shown } = this;
    if (this.#isRepeat(event)) return;
    if (!chosen) return this.suggestions.open.length && toast("Choose a suggestion first. D goes to the next.");
    this.#decidedAt = event.timeStamp;
    const later = new Set(shown.slice(shown.indexOf(chosen)));
    if (!this.labelling.history.do(editFor(chosen), description)) return;
    if (this.shown.length) this.#goTo(this.shown.find((each) => later.has(each)) ?? this.#startOver(true));
    else toast("That was the last suggestion.");
  }

  /** @param {Event & { repeat?: boolean }} event */
  #isRepeat({ repeat, timeStamp }) {
    return repeat || timeStamp - this.#decidedAt < DOUBLE_PRESS_MS;
  }

  /**
   * Go to the suggestion after or before the chosen one, or else the present time.
   * @param {boolean} forward
   */
  #step(forward) {
    if (!this.suggestions.open.length) return;
    if (this.#isHidden) this.#toggle();
    const { chosen, shown } = this;
    const { time } = this.labelling.player;
    const byTime = forward
      ? shown.find(({ extent }) => extent.end > time)
      : shown.findLast(({ extent }) => extent.start <= time);
    this.#goTo((chosen ? shown[shown.indexOf(chosen) + (forward ? 1 : -1)] : byTime) ?? this.#startOver(forward));
  }

  /** @param {boolean} forward */
  #startOver(forward) {
    const { shown } = this;
    if (shown.length > 1) toast(forward ? "Back at the first suggestion." : "Back at the last suggestion.");
    return shown[forward ? 0 : shown.length - 1];
  }

  /** @param {Suggestion} suggestion */
  #goTo({ id, extent, textRange }) {
    this.labelling.player.seek(extent.start, textRange?.from);
    this.labelling.chooseSuggestion(id);
  }

  /**
   * Undoing a decision offers its suggestion again.
   * @param {Edit} edit
   */
  #returnTo({ dismissals = [], spans = [] }) {
    const reopened = this.shown.find(
      ({ id, spanId }) => id === dismissals[0]?.suggestion_id || spanId === spans[0]?.id,
    );
    if (reopened) this.#goTo(reopened);
  }

  #toggle() {
    if (!this.suggestions.open.length) return;
    this.#isHidden = !this.#isHidden;
    this.hiddenSetting.write(this.#isHidden);
    this.#update();
    this.#showSummary();
  }

  #update() {
    const { chosen, labelling } = this;
    if (labelling.suggestionId && !chosen) return labelling.choose(undefined);
    if (chosen) this.#showDetails(chosen);
    this.dispatchEvent(new Event("change"));
  }

  /** @param {Suggestion} suggestion */
  #showDetails({ labels, source, score, extent: { start, end, quote, range } }) {
    const bar = this.#bar;
    const unpainted = `${formatPeriod(start, end)}, ${quote ? `not in the transcript: “${quote}”` : "silent"}`;
    bar.labels.replaceChildren(...this.labelling.scheme.chips(labels));
    bar.score.textContent = score === null ? "" : `Score ${score.toFixed(2)}`;
    bar.source.textContent = bar.source.title = `from ${source}`;
    bar.place.textContent = bar.place.title = range ? "" : unpainted;
  }

  #showSummary() {
    const { length } = this.suggestions.open;
    const { count, next, toggle } = this.#summary;
    for (const each of document.querySelectorAll("[data-with-suggestions]")) each.toggleAttribute("hidden", !length);
    count.textContent = `${formatCount(length, "suggestion")} ${this.#isHidden ? "hidden" : "left"}`;
    next.hidden = this.#isHidden;
    toggle.firstChild.textContent = this.#isHidden ? "Show " : "Hide ";
  }
}
