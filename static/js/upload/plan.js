// @ts-nocheck
// The dialog in which chosen files are sorted into recordings and their tracks.

import { get } from "../api.js";
import { byId, formatBytes, formatCount, fromTemplate, partsOf } from "../ui.js";
import { nameNote, nameOf, possibleRecordings, suggestedRecording, uploadsOf } from "./groups.js";
import { send } from "./transfer.js";

export class UploadPlan {
  #dialog = partsOf(byId("upload-plan"));
  #groups = [];
  #existing = [];
  #trackOf; // the recording that the dialog was opened for, if any

  /** `onConfirm` is given each upload. */
  constructor(url, onConfirm) {
    this.url = url;
    this.#dialog.close.onclick = () => this.#dialog.element.close();
    this.#dialog.choose.onclick = () => byId("upload").click();
    this.#dialog.element.onsubmit = () => uploadsOf(this.#groups).forEach(onConfirm);
  }

  async openForTracksOf(recordingId) {
    await this.#open();
    this.#trackOf = this.#existing.find(({ id, ready }) => id === recordingId && ready);
    if (!this.#trackOf) throw new Error("That recording has no media of its own to line a track up with.");
    this.#show();
  }

  /** Files that are dropped while the dialog is open are added to it. */
  async add(files) {
    const remaining = [...files];
    const take = (name) => remaining.splice(remaining.map((file) => file.name).indexOf(name), 1)[0];
    const found = (await this.#groupChapters(files)).map((group) => ({ ...group, files: group.files.map(take) }));
    if (!this.#dialog.element.open) await this.#open();
    this.#groups.push(...found.map(({ files, warnings }) => ({ files, warnings, trackOf: this.#trackOf })));
    this.#show();
  }

  async #open() {
    this.#existing = await get(`${this.url}/upload-targets`);
    [this.#groups, this.#trackOf] = [[], undefined];
  }

  #show() {
    this.#draw();
    this.#dialog.element.showModal();
    this.#dialog[this.#groups.length ? "confirm" : "choose"].focus();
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
    if (above.trackOf === group) above.trackOf = undefined;
    for (const each of this.#groups) if (each.trackOf === group) each.trackOf = above.trackOf ?? above;
    this.#refreshWarnings(above);
  }

  #separate(group, position) {
    const alone = { files: group.files.splice(position, 1), warnings: [], trackOf: group.trackOf };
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
    const [dialog, groups] = [this.#dialog, this.#groups];
    const focused = document.activeElement.ariaLabel;
    dialog.title.textContent = this.#title();
    dialog.hint.hidden = groups.every(({ files }) => files.length === 1);
    dialog.empty.hidden = groups.length > 0;
    dialog.confirm.hidden = groups.length === 0;
    dialog.groups.replaceChildren(...groups.map((group, index) => this.#card(group, index)));
    this.#showNames();
    [...dialog.groups.querySelectorAll("[aria-label]")].find((each) => each.ariaLabel === focused)?.focus();
  }

  #title() {
    const tracks = this.#groups.filter(({ trackOf }) => trackOf).length;
    const recordings = this.#groups.length - tracks;
    if (!recordings) return this.#trackOf ? `Add to ${this.#trackOf.name}` : formatCount(tracks, "new track");
    const title = recordings > 1 ? `${recordings} new recordings` : "New recording";
    return tracks ? `${title} and ${formatCount(tracks, "track")}` : title;
  }

  /** Names are shown without drawing again, since one of them is being typed. */
  #showNames() {
    for (const group of this.#groups) {
      const { name, note, recording, suggestion, accept } = group.card;
      const { text, taken } = nameNote(group, this.#groups, this.#existing);
      name.setCustomValidity(taken ? text : "");
      note.textContent = text;
      note.classList.toggle("bad", Boolean(taken));
      for (const [index, each] of possibleRecordings(group, this.#groups, this.#existing).entries())
        recording.options[index + 1].text = `A camera or microphone of ${nameOf(each)}`;
      const suggested = !group.asked && suggestedRecording(group, this.#groups);
      suggestion.hidden = !suggested || recording.length === 1;
      if (suggested) accept.textContent = `Add it to ${nameOf(suggested)}`;
    }
  }

  #makeTrack(group, trackOf) {
    Object.assign(group, { trackOf, asked: true });
    this.#draw();
    group.card.recording.focus();
  }

  #card(group, index) {
    const card = partsOf(fromTemplate("upload-group"));
    card.name.value = nameOf(group);
    card.name.oninput = () => {
      group.name = card.name.value;
      this.#showNames();
    };
    card.join.hidden = index === 0;
    card.join.onclick = () => this.#join(index);
    card.files.append(...group.files.map((file, position) => this.#row(group, file, position)));
    card.warnings.textContent = group.warnings.join("\n");
    card.speakers.value = group.speakers ?? "";
    card.speakers.oninput = () => {
      group.speakers = card.speakers.valueAsNumber || null;
    };
    this.#offerAsTrack(group, card);
    group.card = card;
    return card.element;
  }

  #offerAsTrack(group, card) {
    const choices = possibleRecordings(group, this.#groups, this.#existing);
    card.role.hidden = !choices.length || !(group.trackOf || group.asked);
    card.offer.hidden = !choices.length || !card.role.hidden;
    card.offer.onclick = () => this.#makeTrack(group, suggestedRecording(group, this.#groups) ?? choices[0]);
    card.accept.onclick = card.offer.onclick;
    card.recording.append(...choices.map(() => new Option()));
    card.recording.selectedIndex = choices.indexOf(group.trackOf) + 1;
    card.recording.onchange = () => this.#makeTrack(group, choices[card.recording.selectedIndex - 1]);
    card.ofRecording.hidden = Boolean(group.trackOf);
    card.speakers.disabled = Boolean(group.trackOf);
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
