// @ts-nocheck
import { byId, formatCount, toast } from "../ui.js";
import { optionName } from "./options.js";
import { optionLabel } from "./periods.js";

const textElement = (tag, textContent) => Object.assign(document.createElement(tag), { textContent, dir: "auto" });

/** Edits that the server refused. They stay in the browser, with their text, until kept or discarded. */
export class RefusedEdits {
  constructor(page) {
    this.page = page;
    this.outbox = page.cards.outbox;
  }

  add({ id, item, refusal }) {
    const { page } = this;
    page.undoStack.value = page.undoStack.value.filter((step) => step.id !== id);
    page.queue.update(item, { decided: false });
    page.cards.fetch(item).catch(() => {});
    if (item !== page.id) toast(refusal, { bad: true });
    page.draw();
  }

  show() {
    const [own, notice] = [this.#forOpenItem, byId("refused")];
    const elsewhere = new Set(this.outbox.refused.map(({ item }) => item).filter((item) => item !== this.page.id));
    byId("unsaved").hidden = !elsewhere.size;
    byId("unsaved").firstElementChild.textContent =
      `Your changes to ${formatCount(elsewhere.size, "item")} were not saved.`;
    notice.hidden = !own.length;
    const texts = [...this.#editedFields()].map(([index, text]) => [
      index < 0 ? "Question" : optionName({ members: this.page.card?.members }, index),
      optionLabel(text),
    ]);
    const hasWording = texts.length > 0;
    for (const { body } of own) if (body.text || body.note) texts.push(["Note", body.text || body.note]);
    notice.querySelector("p").textContent = `${own[0]?.refusal} ${hasWording ? "You wrote:" : "Yours was not saved."}`;
    const terms = texts.flatMap(([name, text]) => [textElement("dt", name), textElement("dd", text)]);
    notice.querySelector("dl").replaceChildren(...terms);
    const [keep, discard] = notice.querySelectorAll("button");
    keep.hidden = !hasWording;
    discard.textContent = hasWording ? "Discard mine" : "Dismiss";
  }

  async openFirst() {
    const { page } = this;
    const entry = this.#forOpenItem[0] ?? this.outbox.refused[0];
    if (!entry) return;
    page.open(entry.item);
    if (!page.card) await page.refetch();
    if (page.card) return byId("refused").querySelector("button:not([hidden])").focus();
    // The item cannot be opened, so show the refused text here, where it can still be copied.
    const texts = [...this.#editedFields().values()].map((text) => `“${text}”`);
    if (confirm([entry.refusal, ...texts, "Discard your changes to it?"].join("\n\n"))) this.discardMine();
  }

  /** Only the fields that the reviewer changed are applied to the item as it is now. */
  keepMine() {
    const { draft, card } = this.page;
    for (const [index, text] of this.#editedFields()) {
      if (index < 0) draft.set({ question: text });
      else draft.setOption(Math.min(index, card.options.length - 1), text);
    }
    draft.commit();
    this.discardMine();
  }

  discardMine() {
    for (const entry of this.#forOpenItem) this.outbox.dismiss(entry);
    this.page.draw();
  }

  get #forOpenItem() {
    return this.outbox.refused.filter(({ item }) => item === this.page.id);
  }

  /** The last text of each field that was edited, by its option's index, or -1 for the question. */
  #editedFields() {
    const fields = new Map();
    for (const { body, before } of this.#forOpenItem.filter(({ body }) => body.kind === "edit")) {
      if (body.question !== before.question) fields.set(-1, body.question);
      for (const [index, text] of body.options.entries()) if (text !== before.options[index]) fields.set(index, text);
    }
    return fields;
  }
}
