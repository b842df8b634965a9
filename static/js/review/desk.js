import { afterPaint, byId, toast } from "../ui.js";
import { Cards } from "./cards.js";
import { Draft } from "./draft.js";
import { Memory } from "./memory.js";
import { Moves } from "./moves.js";
import { counted, Queue } from "./queue.js";
import { Refusals } from "./refusals.js";
import { Sheet } from "./sheet.js";

const UNDOABLE = 200;

/** Which item is open, and what has been done at this desk. */
export class Desk {
  /** The open item's id, and the index of its chosen option. */
  id;
  chosen;
  #unconfirmed; // the item that was opened from a card fetched earlier
  #look = afterPaint(() => this.#lookAround());

  constructor({ project, account }) {
    const name = `${account}:${project}`;
    this.url = `/projects/${project}`;
    this.mode = new Memory(localStorage, `answer-first:${account}`, false);
    this.deeds = new Memory(sessionStorage, `deeds:${name}`, []);
    this.queue = new Queue(`${this.url}/queue`, { onOpen: (id) => this.open(id) });
    this.cards = new Cards(`review:${name}`, {
      status: byId("saved"),
      onChange: (id) => this.#changed(id),
      onRefused: (entry) => this.refusals.add(entry),
    });
    this.draft = new Draft(this, name);
    this.moves = new Moves(this);
    this.refusals = new Refusals(this);
    this.sheet = new Sheet(this.moves, () => this.draw());
    this.cards.answerFirst = byId("answer-first").checked = this.mode.value;
  }

  /** The open item as the reviewer sees it, with what they are typing. */
  get card() {
    const card = this.cards.get(this.id);
    return card && { ...card, ...this.draft.wording };
  }

  async start(id) {
    this.draft.recover();
    this.cards.outbox.flush();
    if (id) this.open(id);
    await this.list({ stay: Boolean(id) });
  }

  async list({ stay }) {
    if (!(await this.queue.load(this.mode.value))) return;
    for (const { item, shows } of this.cards.outbox.waiting) this.queue.update(item, shows ?? {});
    if (stay && this.id) this.#changed(this.id);
    else this.open(this.queue.undecidedAfter());
    this.#look();
  }

  /** With no `id`, says that the queue has been worked through. */
  open(id) {
    this.draft.commit();
    if (document.activeElement.closest("#item :is(input, textarea, [role=slider])")) document.activeElement.blur();
    [this.id, this.chosen] = [id, undefined];
    this.sheet.scrollToTop();
    this.queue.point(id);
    this.draft.showComment();
    this.draw();
    if (id && !this.card) this.refetch();
    else this.#unconfirmed = id;
    this.#look();
  }

  step(by) {
    const id = this.queue.beside(this.id, by) ?? (by < 0 && !this.id ? this.queue.entries.at(-1)?.id : undefined);
    if (id) this.open(id);
    else toast(by > 0 ? "That is the last item in the queue." : "That is the first item in the queue.");
  }

  choose(index) {
    this.chosen = index;
    this.draw();
    byId("options").children[index]?.scrollIntoView({ block: "nearest" });
  }

  async refetch() {
    const { id } = this;
    if (id) await this.cards.fetch(id).catch((error) => id === this.id && !this.card && this.#fail(error));
  }

  async setAnswerFirst(wanted) {
    this.draft.commit();
    this.cards.answerFirst = this.mode.value = byId("answer-first").checked = wanted;
    this.open(this.id);
    await this.list({ stay: true });
  }

  /** Send a change that can be undone. `card` is the item as it was. */
  change(card, body, shows) {
    const { id: item, state, question, options } = card;
    this.remember({ id: this.cards.change(card, body, shows), item, before: { state, question, options } });
  }

  remember(deed) {
    this.deeds.value = [...this.deeds.value, deed].slice(-UNDOABLE);
  }

  draw() {
    const { card, queue } = this;
    byId("done").hidden = Boolean(this.id);
    this.refusals.show();
    if (!card) this.sheet.hide();
    if (!this.id) this.#showDone();
    if (!card) return;
    const [place, length] = [queue.placeOf(card.id) + 1, queue.entries.length].map((n) => n.toLocaleString("en"));
    this.sheet.show(card, this.chosen, place === "0" ? "Item" : `Item ${place} of ${length}`);
  }

  #changed(id) {
    this.queue.update(id, this.cards.get(id) ?? this.cards.shown(id) ?? {});
    if (id === this.id) this.draw();
    else if (!this.id) this.#showDone();
    this.#look();
  }

  /** Once the item is painted: make sure that it is up to date, and fetch those that may come next. */
  #lookAround() {
    const { id, queue } = this;
    const address = `${id ? `/items/${id}` : `${this.url}/review`}?${queue.query}`;
    if (!location.href.endsWith(address)) history.replaceState(null, "", address);
    if (!id) return;
    if (this.#unconfirmed === id) this.refetch();
    this.#unconfirmed = undefined;
    const next = queue.undecidedAfter(id);
    for (const near of [next, queue.beside(id, 1), queue.undecidedAfter(next), queue.beside(id, -1)]) {
      if (near) this.cards.fetchAhead(near);
    }
  }

  #showDone() {
    const { draft, accepted, rejected } = this.queue.states;
    const recording = byId("filters").elements.recording.value;
    const decided = !draft && accepted + rejected > 0;
    const advice = accepted ? `${counted(accepted, "item")} accepted.` : "None was accepted.";
    this.#say(
      decided ? "Every item is decided" : "Nothing more in this queue",
      decided ? advice : "Change the filters to see other items.",
    );
    const href = recording ? `/recordings/${recording}/export` : `${this.url}/releases`;
    Object.assign(byId("export"), { href, hidden: !accepted, text: recording ? "Export" : "Make a release" });
  }

  #fail(error) {
    this.#say("This item could not be opened", error.message);
    byId("export").hidden = true;
    byId("done").hidden = false;
    if (!error.status) setTimeout(() => this.card || this.refetch(), 2000);
  }

  #say(heading, text) {
    byId("done").querySelector("h2").textContent = heading;
    byId("done").querySelector("p").textContent = text;
  }
}
