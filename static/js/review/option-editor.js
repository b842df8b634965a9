// @ts-nocheck
import { formatTime } from "../time.js";
import { toast } from "../ui.js";
import { swapTarget, unusedCandidates } from "./options.js";
import { parseStartTime, periodAt, periodOptionAt, periodsOf } from "./periods.js";

const COMMIT_DELAY_MS = 1200; // arrow presses closer together than this make one revision

/** Chooses, plays, moves and swaps the open item's options, by key or on the strip. */
export class OptionEditor {
  constructor(page) {
    this.page = page;
  }

  get #player() {
    return this.page.itemView.player;
  }

  get #movablePeriod() {
    const { card, chosen } = this.page;
    return card.hidden ? undefined : periodsOf(card.options)?.[chosen];
  }

  seek(time) {
    this.#player.cue(time);
  }

  choose(index) {
    if (index < this.page.card.options.length) this.page.choose(index);
  }

  step(by) {
    const { card, chosen = by > 0 ? -1 : 0 } = this.page;
    const index = (chosen + by + card.options.length) % card.options.length;
    this.choose(index);
    const period = periodAt(card, index);
    if (period) this.seek(period.start);
  }

  play(index) {
    this.choose(index);
    this.#player.play(periodAt(this.page.card, index));
  }

  move(index, start, delayMs) {
    const { options, recording } = this.page.card;
    const text = periodOptionAt(start, periodsOf(options)[index], recording.duration);
    this.page.chosen = index;
    this.page.draft.setOption(index, text, delayMs);
    this.seek(parseStartTime(text));
  }

  drop() {
    this.page.draft.commit();
  }

  nudge(seconds) {
    if (this.#movablePeriod) this.move(this.page.chosen, this.#movablePeriod.start + seconds, COMMIT_DELAY_MS);
    else this.#player.step(seconds);
  }

  moveToPlayhead() {
    if (this.#movablePeriod) this.move(this.page.chosen, this.#player.time, 1);
  }

  swap(number) {
    const candidate = unusedCandidates(this.page.card)[number];
    if (candidate) this.#replace(candidate.text);
  }

  /** Returns whether `text` could be used. */
  write(text) {
    const { options, recording } = this.page.card;
    const [answer, start] = [periodsOf(options)?.[0], parseStartTime(text)];
    if (answer && start === undefined) {
      toast("Type the time at which it starts, such as 12:30 or 750s.", { bad: true });
      return false;
    }
    const option = answer ? periodOptionAt(start, answer, recording.duration) : text;
    if (answer && parseStartTime(option) < Math.floor(start)) {
      const [end, latest] = [recording.duration, parseStartTime(option)].map((time) => formatTime(time));
      toast(`The video ends at ${end}, so an option can start at ${latest} at the latest.`, { bad: true });
      return false;
    }
    this.#replace(option, { offered: true });
    return true;
  }

  #replace(text, extra) {
    const { page } = this;
    page.draft.commit();
    page.chosen = swapTarget(page.card, page.chosen);
    page.draft.setOption(page.chosen, text);
    page.draft.commit(extra);
    const period = periodsOf(page.card.options)?.[page.chosen];
    if (period) this.seek(period.start);
  }
}
