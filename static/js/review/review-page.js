// @ts-nocheck
import { afterPaint, byId, formatCount, toast } from "../ui.js";
import { CardStore } from "./card-store.js";
import { showDialog } from "./dialogs.js";
import { Draft } from "./draft.js";
import { ItemView } from "./item-view.js";
import { OptionEditor } from "./option-editor.js";
import { Queue } from "./queue.js";
import { RefusedEdits } from "./refused-edits.js";
import { StoredValue } from "./stored-value.js";

const MAX_UNDO_STEPS = 200;
const OTHER_ITEMS = "Change the filters to see other items.";

/** Holds the open item and the undo stack, and connects the parts of the review page. */
export class ReviewPage {
  /** The open item's id, and the index of its chosen option. */
  id;
  chosen;
  #staleId; // the item that was opened from a card fetched earlier
  #scheduleRefresh = afterPaint(() => this.#refreshAndPrefetch());

  constructor({ project, account }) {
    const name = `${account}:${project}`;
    this.url = `/projects/${project}`;
    this.answerFirst = new StoredValue(localStorage, `answer-first:${account}`);
    this.undoStack = new StoredValue(sessionStorage, `deeds:${name}`, []);
    this.queue = new Queue(`${this.url}/queue`, {
      onOpen: (id) => this.open(id),
      onListed: (options) => this.#listed(options),
    });
    this.cards = new CardStore(`review:${name}`, {
      status: byId("saved"),
      onChange: (id) => this.#changed(id),
      onRefused: (entry) => this.refusedEdits.add(entry),
    });
    this.draft = new Draft(this, name);
    this.optionEditor = new OptionEditor(this);
    this.refusedEdits = new RefusedEdits(this);
    this.itemView = new ItemView(this.optionEditor, () => this.draw());
    this.#applyMode();
  }

  /** The open item as the reviewer sees it, with what they are typing. */
  get card() {
    const card = this.cards.get(this.id);
    return card && { ...card, ...this.draft.wording };
  }

  async start(id) {
    this.draft.recover();
    this.cards.outbox.flush();
    if (this.answerFirst.value === undefined) {
      // A key cannot be unseen, so a newcomer chooses before any item is fetched, or else leaves.
      const reply = await showDialog("mode");
      if (!reply) return location.assign(this.url);
      this.answerFirst.value = reply.choice === "hidden";
      this.#applyMode();
    }
    if (id) this.open(id);
    await this.loadQueue({ stay: Boolean(id) });
  }

  #applyMode() {
    const hidden = Boolean(this.answerFirst.value);
    const { check } = byId("filters").elements;
    this.cards.answerFirst = byId("answer-first").checked = check.disabled = hidden;
    if (hidden) check.value = "";
  }

  loadQueue({ stay }) {
    return this.queue.load(Boolean(this.answerFirst.value), { stay: stay && Boolean(this.id) });
  }

  #listed({ stay }) {
    for (const { item, shows } of this.cards.outbox.waiting) this.queue.update(item, shows ?? {});
    if (stay && this.id) this.#changed(this.id);
    else this.open(this.queue.undecidedAfter());
    this.#scheduleRefresh();
  }

  /** With no `id`, the page says that the queue is finished. */
  open(id) {
    this.draft.commit();
    if (document.activeElement.closest("#item :is(input, textarea, [role=slider])")) document.activeElement.blur();
    [this.id, this.chosen] = [id, undefined];
    this.itemView.scrollToTop();
    this.queue.setCurrent(id);
    this.draft.showUnsent();
    this.draw();
    if (id && !this.card) this.refetch();
    else this.#staleId = id;
    this.#scheduleRefresh();
  }

  step(by) {
    const id = this.queue.neighbourOf(this.id, by) ?? (by < 0 && !this.id ? this.queue.entries.at(-1)?.id : undefined);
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
    if (id) await this.cards.fetch(id).catch((error) => id === this.id && !this.card && this.#showLoadError(error));
  }

  async setAnswerFirst(wanted) {
    this.draft.commit();
    this.answerFirst.value = wanted;
    this.#applyMode();
    this.open(this.id);
    await this.loadQueue({ stay: true });
  }

  /** Send a change that can be undone. `card` is the item as it was. */
  change(card, body, shows) {
    const { id: item, state, question, options } = card;
    this.pushUndo({ id: this.cards.change(card, body, shows), item, before: { state, question, options } });
  }

  pushUndo(step) {
    this.undoStack.value = [...this.undoStack.value, step].slice(-MAX_UNDO_STEPS);
  }

  draw() {
    const { card, queue } = this;
    byId("done").hidden = Boolean(this.id) || !queue.isComplete;
    this.refusedEdits.show();
    if (!card) this.itemView.hide();
    if (!this.id) this.#showDone();
    if (!card) return;
    this.itemView.show(card, this.chosen, queue.positionOf(card.id) ?? (card.members ? "Set" : "Item"));
  }

  #changed(id) {
    this.queue.update(id, this.cards.get(id) ?? this.cards.pendingFields(id) ?? {});
    if (id === this.id) this.draw();
    else if (!this.id) this.#showDone();
    this.#scheduleRefresh();
  }

  #refreshAndPrefetch() {
    const { id, queue } = this;
    const address = `${id ? `/items/${id}` : `${this.url}/review`}?${queue.query}`;
    if (!location.href.endsWith(address)) history.replaceState(null, "", address);
    if (!id) return;
    if (this.#staleId === id) this.refetch();
    this.#staleId = undefined;
    const next = queue.undecidedAfter(id);
    for (const near of [next, queue.neighbourOf(id, 1), queue.undecidedAfter(next), queue.neighbourOf(id, -1)]) {
      if (near) this.cards.prefetch(near);
    }
  }

  #showDone() {
    const { draft, voted, split, accepted, rejected } = this.queue.states;
    const recording = byId("filters").elements.recording.value;
    const advice = accepted ? `${formatCount(accepted, "item")} accepted.` : "None was accepted.";
    const left = [
      voted && `Other reviewers have yet to vote on ${formatCount(voted, "item")}.`,
      split && `The votes are split on ${formatCount(split, "item")}.`,
    ];
    if (!draft && (voted || split)) this.#showMessage("Nothing needs your vote", left.filter(Boolean).join(" "));
    else if (draft || !(accepted + rejected)) this.#showMessage("Nothing more in this queue", OTHER_ITEMS);
    else if (this.queue.isNarrowed) this.#showMessage("These items are decided", `${advice} ${OTHER_ITEMS}`);
    else this.#showMessage("Every item is decided", advice);
    byId("disagreements")?.toggleAttribute("hidden", !split);
    const href = recording ? `/recordings/${recording}/export` : `${this.url}/releases`;
    Object.assign(byId("export"), {
      href,
      hidden: !accepted || split > 0,
      text: recording ? "Export" : "Make a release",
    });
  }

  #showLoadError(error) {
    this.#showMessage("This item could not be opened", error.message);
    byId("export").hidden = true;
    byId("done").hidden = false;
    if (!error.status) setTimeout(() => this.card || this.refetch(), 2000);
  }

  #showMessage(heading, text) {
    byId("done").querySelector("h2").textContent = heading;
    byId("done").querySelector("p").textContent = text;
  }
}
