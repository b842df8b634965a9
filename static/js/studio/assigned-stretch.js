// The stretch that this person is to label. It is read from `templates/studio/stretch.html`, and then from the server.

import { formatPeriod } from "../time.js";
import { byId, toast } from "../ui.js";
import { includesTime, liesWithin } from "./stretches.js";

/**
 * @import { Stretch } from "./stretches.js"
 * @import { Edit, Line } from "./types.js"
 */

/**
 * Says what the stretch is, dims the lines outside it, and refuses spans there. Fires "change" when it does, and
 * "visit" on going to its start.
 */
export class AssignedStretch extends EventTarget {
  #notice = /** @type {HTMLElement} */ (byId("stretch"));
  #openedByLink = Boolean(location.hash);
  /** @type {Stretch | null} Null for the whole recording. */
  bounds = JSON.parse(this.#notice.dataset.stretch ?? "null");

  /**
   * @param {any} player
   * @param {any} history
   */
  constructor(player, history) {
    super();
    this.player = player;
    this.transcript = player.transcript;
    this.contents = player.contents;
    history.allows = (/** @type {Edit} */ edit) => this.#allows(edit);
    history.sync.addEventListener("stretch", (/** @type {CustomEvent} */ { detail }) => this.#change(detail));
    this.transcript.addEventListener("view", () => this.#dim());
    this.contents.addEventListener("lines", () => this.#dim());
    this.#notice.querySelector("button")?.addEventListener("click", () => this.#goToStart());
    this.#describe();
  }

  /** Goes to the stretch, unless a link led elsewhere or they had left off within it. */
  open() {
    if (this.bounds && !this.#openedByLink && !includesTime(this.bounds, this.player.time)) this.#goToStart();
  }

  /** It passes over the end of a line that began earlier, so that the first key labels a line of the stretch. */
  #goToStart() {
    const [start] = /** @type {Stretch} */ (this.bounds);
    this.dispatchEvent(new Event("visit"));
    const line = this.contents.lines.find((/** @type {Line} */ each) => each.start >= start);
    if (!line) return this.player.seek(start);
    const earlierEnd = this.contents.lines[line.index - 1]?.end ?? 0;
    this.player.seek(earlierEnd > start ? line.start : start, { line, offset: 0 });
  }

  /**
   * A span that a narrowing has left outside can still be changed.
   * @param {Edit} edit
   */
  #allows({ spans = [], corrections = [] }) {
    const { bounds, contents } = this;
    if (!bounds || corrections.length) return true;
    const isOutside = (/** @type {any} */ span) => span?.extent && !liesWithin(bounds, span.extent, contents);
    if (!spans.some((change) => isOutside(change) && !isOutside(contents.span(change.id)))) return true;
    toast(`That is outside your stretch, ${formatPeriod(...bounds)}.`, { bad: true });
    return false;
  }

  /** @param {Stretch | null} bounds */
  #change(bounds) {
    if (String(bounds) === String(this.bounds)) return;
    this.bounds = bounds;
    toast(bounds ? `Your stretch is now ${formatPeriod(...bounds)}.` : "You now have the whole recording.");
    this.#describe();
    this.#dim();
    this.dispatchEvent(new Event("change"));
  }

  #describe() {
    this.#notice.hidden = !this.bounds;
    if (this.bounds) this.#notice.querySelector("strong")?.replaceChildren(formatPeriod(...this.bounds));
  }

  #dim() {
    const { bounds, transcript } = this;
    for (const line of transcript.nearLines) {
      transcript.row(line).classList.toggle("outside", bounds !== null && !includesTime(bounds, line.start));
    }
  }
}
