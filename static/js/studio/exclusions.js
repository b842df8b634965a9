// Excluded stretches in the studio: marking one, and showing them in the transcript.

import { RequestError, request } from "../api.js";
import { formatTime } from "../time.js";
import { byId, setCssHighlight, toast } from "../ui.js";
import { endOf, extentOf } from "./text-ranges.js";
import { wholeLine, words } from "./tokens.js";

/**
 * @import { Line } from "./types.js"
 * @typedef {{ start: number, end: number }} Period
 * @typedef {Period & { id: string, note: string }} Stretch
 * @typedef {{ start: string, end: string, note: string }} Typed
 * @typedef {{ typed: Typed, id?: string }} Reversal With an id it takes that stretch away, and otherwise marks it.
 */

const FORBIDDEN = 403;

/** Fires "change" when the stretches do. */
export class Exclusions extends EventTarget {
  /** @type {Stretch[]} */
  stretches = [];

  /**
   * @param {any} sync
   * @param {any} history
   */
  constructor(sync, history) {
    super();
    this.url = `${sync.url}/exclusions`;
    this.history = history;
    sync.addEventListener("excluded", (/** @type {CustomEvent} */ { detail }) => this.#show(detail));
    history.reversers.exclusion = (/** @type {Reversal} */ { typed, id }) =>
      id ? this.#remove(typed, id) : this.#add(typed);
  }

  /**
   * Unlike an edit, it waits for the server, so that nobody takes a stretch for private that is not.
   * @param {Typed} typed
   */
  async mark(typed) {
    const known = this.stretches.map(({ id }) => id);
    const reversal = await this.#add(typed);
    if (!known.includes(reversal.id)) this.history.remember("exclusion", reversal, "the exclusion");
  }

  /** @param {Period} period */
  overlaps({ start, end }) {
    return this.stretches.some((each) => start < each.end && (each.start < end || each.start <= start));
  }

  /** @param {Typed} typed */
  async #add(typed) {
    const { id, excluded } = await request(this.url, { method: "POST", body: new URLSearchParams(typed) });
    this.#show(excluded);
    return { typed, id };
  }

  /**
   * @param {Typed} typed
   * @param {string} id
   */
  async #remove(typed, id) {
    const { excluded } = await request(`${this.url}/${id}`, { method: "DELETE" }).catch((error) => {
      throw error.status === FORBIDDEN
        ? new RequestError(FORBIDDEN, "Only an owner can take an exclusion away.")
        : error;
    });
    this.#show(excluded);
    return { typed };
  }

  /** @param {Stretch[]} stretches */
  #show(stretches) {
    if (JSON.stringify(stretches) === JSON.stringify(this.stretches)) return;
    this.stretches = stretches;
    this.dispatchEvent(new Event("change"));
  }
}

/**
 * Strikes out the words near the view that are withheld. A line without word times is withheld whole.
 * @param {Exclusions} exclusions
 * @param {any} transcript
 */
export function showExcludedWords(exclusions, transcript) {
  /** @param {Line} line */
  function withheldIn(line) {
    if (!exclusions.overlaps(line)) return [];
    return line.words.length
      ? words(line).filter((/** @type {Period} */ word) => exclusions.overlaps(word))
      : wholeLine(line);
  }

  function paint() {
    const ranges = [];
    for (const line of transcript.nearLines) {
      const tokens = withheldIn(line);
      transcript.row(line).classList.toggle("excluded", tokens.length > 0);
      for (const [at, from] of tokens.entries()) {
        const next = tokens[at + 1];
        ranges.push(transcript.range({ from, to: next?.offset <= from.stop + 1 ? next : endOf(from) }));
      }
    }
    setCssHighlight("excluded", ranges);
  }

  const paintIfAny = () => exclusions.stretches.length && paint();
  exclusions.addEventListener("change", paint);
  transcript.addEventListener("view", paintIfAny);
  transcript.contents.addEventListener("lines", paintIfAny);
}

/**
 * The dialog that marks a stretch. Returns its key binding.
 * @param {Exclusions} exclusions
 * @param {any} labelling
 */
export function setUpExclusionDialog(exclusions, labelling) {
  const { contents, selection, player } = labelling;
  const dialog = /** @type {HTMLDialogElement} */ (byId("exclusion-dialog"));
  const form = /** @type {HTMLFormElement} */ (dialog.querySelector("form"));
  const problem = /** @type {HTMLElement} */ (form.querySelector("[role=alert]"));
  const button = /** @type {HTMLElement} */ (byId("exclude-words"));

  /** @returns {{ start: number, end?: number }} */
  function proposed() {
    const { textRange } = selection;
    if (!textRange) return labelling.markedTimes ?? labelling.chosen?.extent ?? { start: player.time };
    // Where no word times were measured, only a line's own bounds are known.
    const [{ start, end }, first, last] = [extentOf(contents.lines, textRange), textRange.from.line, textRange.to.line];
    return { start: first.words.length ? start : first.start, end: last.words.length ? end : last.end };
  }

  function open() {
    const { start, end } = proposed();
    const typed = (/** @type {number} */ seconds) => formatTime(seconds, 3).replace(/\.?0+$/, "");
    form.reset();
    form.start.value = typed(Math.min(start, end ?? start));
    form.end.value = end === undefined ? "" : typed(Math.max(start, end));
    problem.hidden = true;
    dialog.showModal();
    (end === undefined ? form.end : form.note).focus();
  }

  form.addEventListener("submit", async (event) => {
    if (event.submitter !== form.exclude) return;
    event.preventDefault();
    form.exclude.disabled = true;
    try {
      await exclusions.mark({ start: form.start.value, end: form.end.value, note: form.note.value });
      dialog.close();
      labelling.deselect();
      toast("Excluded.");
    } catch (error) {
      Object.assign(problem, { textContent: /** @type {Error} */ (error).message, hidden: false });
    }
    form.exclude.disabled = false;
  });
  button.addEventListener("click", open);
  document.addEventListener("selectionchange", () => button.toggleAttribute("hidden", getSelection()?.isCollapsed));
  return { h: open };
}
