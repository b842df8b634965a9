import { toast } from "../ui.js";
import { spareOf, targetOf } from "./options.js";
import { momentIn, periodsOf, startingAt } from "./periods.js";

const PAUSE_MS = 1200; // between presses of an arrow that make one revision

/** What can be done to the open item's options, by key or on the strip. */
export class Moves {
  constructor(desk) {
    this.desk = desk;
  }

  get #player() {
    return this.desk.sheet.player;
  }

  /** The chosen option's time, if it may be moved. */
  get #movable() {
    const { card, chosen } = this.desk;
    return card.hidden ? undefined : periodsOf(card.options)?.[chosen];
  }

  seek(time) {
    this.#player.cue(time);
  }

  choose(index) {
    if (index < this.desk.card.options.length) this.desk.choose(index);
  }

  step(by) {
    const { card, chosen = by > 0 ? -1 : 0 } = this.desk;
    const index = (chosen + by + card.options.length) % card.options.length;
    this.choose(index);
    const period = periodsOf(card.options)?.[index];
    if (period) this.seek(period.start);
  }

  play(index) {
    this.choose(index);
    this.#player.play(periodsOf(this.desk.card.options)?.[index]);
  }

  move(index, start, pause) {
    const { options, recording } = this.desk.card;
    const text = startingAt(start, periodsOf(options)[index], recording.duration);
    this.desk.chosen = index;
    this.desk.draft.setOption(index, text, pause);
    this.seek(momentIn(text));
  }

  drop() {
    this.desk.draft.commit();
  }

  nudge(seconds) {
    if (this.#movable) this.move(this.desk.chosen, this.#movable.start + seconds, PAUSE_MS);
    else this.#player.step(seconds);
  }

  moveToPlayhead() {
    if (this.#movable) this.move(this.desk.chosen, this.#player.time, 1);
  }

  swap(number) {
    const candidate = spareOf(this.desk.card)[number];
    if (candidate) this.#replace(candidate.text);
  }

  /** Returns whether `text` could be used. */
  write(text) {
    const { options, recording } = this.desk.card;
    const [answer, start] = [periodsOf(options)?.[0], momentIn(text)];
    if (answer && start === undefined) {
      toast("Type the time at which it starts, such as 12:30 or 750s.", { bad: true });
      return false;
    }
    this.#replace(answer ? startingAt(start, answer, recording.duration) : text, { offered: true });
    return true;
  }

  #replace(text, extra) {
    const { desk } = this;
    desk.draft.commit();
    desk.chosen = targetOf(desk.card, desk.chosen);
    desk.draft.setOption(desk.chosen, text);
    desk.draft.commit(extra);
    const period = periodsOf(desk.card.options)?.[desk.chosen];
    if (period) this.seek(period.start);
  }
}
