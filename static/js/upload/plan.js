// @ts-nocheck
// The dialog in which chosen files are sorted into recordings.

import { formatBytes, fromTemplate, partsOf } from "../ui.js";
import { send } from "./transfer.js";

export class UploadPlan {
  #dialog = partsOf(document.getElementById("upload-plan"));
  #groups = [];

  /** `onConfirm` is given each recording's files, in order, and its number of speakers. */
  constructor(url, onConfirm) {
    this.url = url;
    this.#dialog.close.onclick = () => this.#dialog.element.close();
    this.#dialog.element.onsubmit = () => this.#groups.forEach(onConfirm);
  }

  /** Files that are dropped while the dialog is open are added to it. */
  async add(files) {
    const remaining = [...files];
    const take = (name) => remaining.splice(remaining.map((file) => file.name).indexOf(name), 1)[0];
    const found = (await this.#groupChapters(files)).map((group) => ({ ...group, files: group.files.map(take) }));
    this.#groups = [...(this.#dialog.element.open ? this.#groups : []), ...found];
    this.#draw();
    this.#dialog.element.showModal();
  }

  #groupChapters(files) {
    return send("POST", `${this.url}/chapters`, { names: files.map((file) => file.name) });
  }

  #move(group, from, to) {
    group.files.splice(to, 0, ...group.files.splice(from, 1));
    this.#draw();
  }

  #join(index) {
    const [above, group] = this.#groups.slice(index - 1);
    above.files.push(...group.files);
    above.speakers ??= group.speakers;
    this.#groups.splice(index, 1);
    this.#refreshWarnings(above);
  }

  #separate(group, position) {
    const alone = { files: group.files.splice(position, 1), warnings: [] };
    this.#groups.splice(this.#groups.indexOf(group) + 1, 0, alone);
    this.#refreshWarnings(group, alone);
  }

  async #refreshWarnings(...changed) {
    this.#draw();
    for (const group of changed) {
      const found = await this.#groupChapters(group.files).catch(() => [group]);
      group.warnings = found.flatMap((each) => each.warnings);
      group.card.warnings.textContent = group.warnings.join("\n");
    }
  }

  #draw() {
    const count = this.#groups.length;
    const focused = document.activeElement.ariaLabel;
    document.getElementById("upload-title").textContent = count > 1 ? `${count} new recordings` : "New recording";
    this.#dialog.hint.hidden = count === 1 && this.#groups[0].files.length === 1;
    this.#dialog.groups.replaceChildren(...this.#groups.map((group, index) => this.#card(group, index)));
    [...this.#dialog.groups.querySelectorAll("[aria-label]")].find((each) => each.ariaLabel === focused)?.focus();
  }

  #card(group, index) {
    const card = partsOf(fromTemplate("upload-group"));
    card.name.textContent = group.files[0].name.replace(/(?<=.)\.[^.]+$/, "");
    card.join.hidden = index === 0;
    card.join.onclick = () => this.#join(index);
    card.files.append(...group.files.map((file, position) => this.#row(group, file, position)));
    card.warnings.textContent = group.warnings.join("\n");
    card.speakers.value = group.speakers ?? "";
    card.speakers.oninput = () => {
      group.speakers = card.speakers.valueAsNumber || null;
    };
    group.card = card;
    return card.element;
  }

  #row(group, file, position) {
    const row = partsOf(fromTemplate("upload-file"));
    const setButton = (button, ariaLabel, onclick, disabled) => Object.assign(button, { ariaLabel, onclick, disabled });
    const moveBy = (step) => () => this.#move(group, position, position + step);
    const last = group.files.length - 1;
    row.name.textContent = file.name;
    row.size.textContent = formatBytes(file.size);
    row.controls.hidden = last === 0;
    setButton(row.earlier, `Play ${file.name} earlier`, moveBy(-1), position === 0);
    setButton(row.later, `Play ${file.name} later`, moveBy(1), position === last);
    setButton(row.separate, `Separate ${file.name}`, () => this.#separate(group, position), false);
    return row.element;
  }
}
