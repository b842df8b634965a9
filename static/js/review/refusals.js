import { byId, toast } from "../ui.js";
import { nameOf } from "./options.js";
import { counted } from "./queue.js";

const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent, dir: "auto" });

/** Changes that the server turned down. They stay in the browser, text and all, until their author settles them. */
export class Refusals {
  constructor(desk) {
    this.desk = desk;
    this.outbox = desk.cards.outbox;
  }

  add({ id, item, refusal }) {
    const { desk } = this;
    desk.deeds.value = desk.deeds.value.filter((deed) => deed.id !== id);
    desk.queue.update(item, { decided: false });
    desk.cards.fetch(item).catch(() => {});
    if (item !== desk.id) toast(refusal, { bad: true });
    desk.draw();
  }

  show() {
    const [own, notice] = [this.#own, byId("refused")];
    const elsewhere = new Set(this.outbox.refused.map(({ item }) => item).filter((item) => item !== this.desk.id));
    byId("unsaved").hidden = !elsewhere.size;
    byId("unsaved").firstElementChild.textContent =
      `Your changes to ${counted(elsewhere.size, "item")} were not saved.`;
    notice.hidden = !own.length;
    const texts = [...this.#fields()].map(([index, text]) => [index < 0 ? "Question" : nameOf({}, index), text]);
    const hasWording = texts.length > 0;
    for (const { body } of own) if (body.text || body.note) texts.push(["Note", body.text || body.note]);
    notice.querySelector("p").textContent = `${own[0]?.refusal} ${hasWording ? "You wrote:" : "Yours was not saved."}`;
    notice
      .querySelector("dl")
      .replaceChildren(...texts.flatMap(([name, text]) => [element("dt", name), element("dd", text)]));
    const [keep, discard] = notice.querySelectorAll("button");
    keep.hidden = !hasWording;
    discard.textContent = hasWording ? "Discard mine" : "Dismiss";
  }

  async visit() {
    const { desk } = this;
    const entry = this.#own[0] ?? this.outbox.refused[0];
    if (!entry) return;
    desk.open(entry.item);
    if (!desk.card) await desk.refetch();
    if (desk.card) return byId("refused").querySelector("button:not([hidden])").focus();
    // The item itself is out of reach, so its text is handed over here.
    const texts = [...this.#fields().values()].map((text) => `“${text}”`);
    if (confirm([entry.refusal, ...texts, "Discard your changes to it?"].join("\n\n"))) this.discard();
  }

  /** Only the fields that they changed go on top of the item as it is now. */
  keep() {
    const { draft, card } = this.desk;
    for (const [index, text] of this.#fields()) {
      if (index < 0) draft.set({ question: text });
      else draft.setOption(Math.min(index, card.options.length - 1), text);
    }
    draft.commit();
    this.discard();
  }

  discard() {
    for (const entry of this.#own) this.outbox.dismiss(entry);
    this.desk.draw();
  }

  get #own() {
    return this.outbox.refused.filter(({ item }) => item === this.desk.id);
  }

  /** The last text of each field that was edited, by its option's index, or -1 for the question. */
  #fields() {
    const fields = new Map();
    for (const { body, before } of this.#own.filter(({ body }) => body.kind === "edit")) {
      if (body.question !== before.question) fields.set(-1, body.question);
      for (const [index, text] of body.options.entries()) if (text !== before.options[index]) fields.set(index, text);
    }
    return fields;
  }
}
