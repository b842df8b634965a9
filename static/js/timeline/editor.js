// @ts-nocheck
import { get } from "../api.js";
import { formatTime } from "../time.js";
import { Tracks } from "../tracks/tracks.js";
import { byId, toast } from "../ui.js";
import * as changes from "./changes.js";
import { Evidence } from "./evidence.js";
import { EntryInspector } from "./inspector.js";
import { EntryList } from "./list.js";
import { Playhead } from "./playhead.js";
import { showRefusedEdits } from "./refused-edits.js";
import { TimelineStore } from "./store.js";

const NEW_ENTRY_SECONDS = 5;
const SEEK_TOLERANCE = 0.01; // a browser may report a time just short of the one it was told to seek

const { InvalidEdit, isAction } = changes;

export function runAction(action, event) {
  try {
    action(event);
  } catch (error) {
    if (!(error instanceof InvalidEdit)) throw error;
    toast(error.message);
  }
}

/** Keeps the list, the form, the strip and the video on the same entry. */
export class TimelineEditor {
  #chosen;

  constructor(element) {
    this.duration = Number(element.dataset.duration) || Infinity;
    this.store = new TimelineStore(element.dataset, byId("saved"), () => this.#show());
    this.playhead = new Playhead(element.querySelector("video"), (time) => this.#showTime(time));
    this.evidence = new Evidence(byId("entry"), (time) => this.playhead.seek(time));
    this.list = new EntryList(byId("entries"), {
      onChoose: (id) => this.goToEntry(id),
      onFillGap: (time) => this.#fillGap(time),
    });
    this.inspector = new EntryInspector(byId("entry"), {
      onEdit: (edit, run) => this.store.edit(edit, { run }),
      onMove: (...move) => this.move(...move),
    });
    this.tracks = new Tracks(byId("tracks"), {
      onSeek: (time) => this.playhead.seek(time),
      onChoose: (id) => this.goToEntry(id),
      onDraw: (row, start, end) => this.#add(start, end, { state: row === "States" }),
      onResize: (id, start, end) => runAction(() => this.#resize(id, start, end)),
    });
  }

  get chosen() {
    const entry = this.store.find(this.#chosen);
    if (!entry) throw new InvalidEdit("Choose an entry first.");
    return entry;
  }

  async load() {
    const [evidence] = await Promise.all([get(`${this.store.url}/evidence`), this.store.load()]);
    this.evidence.set(evidence);
    this.tracks.setScenes(evidence.scenes);
    this.tracks.setLines(evidence.speech);
    this.#show();
  }

  choose(id) {
    this.#chosen = id;
    this.#show();
    this.list.reveal(id);
  }

  goToEntry(id) {
    this.choose(id);
    const { start, end } = this.chosen;
    if (this.playhead.time < start || this.playhead.time + SEEK_TOLERANCE >= end) this.playhead.seek(start);
    this.tracks.reveal(start, end);
  }

  step(by) {
    const { entries } = this.store;
    const index = entries.findIndex(({ id }) => id === this.#chosen);
    const next = index < 0 ? (this.#actionAt(this.playhead.time) ?? entries[0]) : entries[index + by];
    if (next) this.goToEntry(next.id);
  }

  /** Go to the next entry that has a fault or a conflict, wrapping round at the end. */
  nextFlagged({ faults = false, conflicts = false }) {
    const { entries, findings } = this.store;
    const times = new Set(findings.filter((finding) => finding.is_fault).map(({ time }) => time));
    const from = entries.findIndex(({ id }) => id === this.#chosen) + 1;
    const isFlagged = (entry) => (faults && times.has(entry.start)) || (conflicts && entry.conflicts.length);
    const next = [...entries.slice(from), ...entries.slice(0, from)].find(isFlagged);
    if (!next) throw new InvalidEdit("Nothing is flagged.");
    this.goToEntry(next.id);
  }

  /** Make these changes, and choose the first entry that they do not delete. */
  edit(edit, options) {
    this.store.edit(edit, options);
    this.chooseEdited(edit);
  }

  chooseEdited(edit) {
    const remaining = edit?.find(({ after }) => after);
    if (remaining) this.choose(remaining.id);
  }

  move(entry, bound, time, run) {
    if (time > this.duration + 0.05) throw new InvalidEdit(`The recording ends at ${formatTime(this.duration, 1)}.`);
    if (time === entry[bound]) return;
    const neighbours = this.inspector.movesNeighbours ? this.store.entries : [];
    this.store.edit(changes.move(entry, bound, time, neighbours), { run });
  }

  /** A new action stops at the next one. */
  addAtPlayhead({ state }) {
    const start = Math.max(0, Math.min(this.playhead.time, this.duration - 1));
    const next = state ? undefined : this.#nextAction(start);
    this.#add(start, Math.min(start + NEW_ENTRY_SECONDS, next?.start ?? Infinity, this.duration), { state });
  }

  #fillGap(time) {
    const next = this.#nextAction(time);
    if (next) this.#add(time, next.start, { state: false });
  }

  #add(start, end, kind) {
    this.edit(changes.add(start, end, kind));
    this.goToEntry(this.#chosen);
    this.inspector.focus();
  }

  #resize(id, start, end) {
    this.choose(id);
    const entry = this.chosen;
    this.move(entry, ...(start === entry.start ? ["end", end] : ["start", start]));
  }

  #nextAction(time) {
    return this.store.entries.find((entry) => isAction(entry) && entry.start > time + 0.5);
  }

  #actionAt(time) {
    const now = time + SEEK_TOLERANCE;
    return this.store.entries.findLast((entry) => entry.start <= now && now < entry.end && isAction(entry));
  }

  #showTime(time) {
    this.tracks.setTime(time);
    this.list.markPlaying(this.#actionAt(time)?.id);
  }

  #show() {
    const { entries, findings } = this.store;
    this.list.show(entries, findings, this.#chosen);
    this.#showTime(this.playhead.time);
    this.#showRows(entries);
    this.#showStatus(this.store);
    showRefusedEdits(byId("refusals"), this.store);
    const entry = this.store.find(this.#chosen);
    if (entry) this.evidence.show(entry);
    this.inspector.show(entry);
  }

  #showRows(entries) {
    const states = entries.filter((entry) => !isAction(entry));
    const sources = [
      { name: "Clip states", bars: this.evidence.all("seen"), fixed: true },
      { name: "ACTION spans", bars: this.evidence.all("narrated"), fixed: true },
    ];
    this.tracks.setRows([
      { name: "Actions", hue: 3, bars: entries.filter(isAction) },
      { name: "States", hue: 2, bars: states.map((state) => ({ ...state, text: `${state.subject}: ${state.text}` })) },
      ...sources.filter(({ bars }) => bars.length),
    ]);
    this.tracks.choose(this.#chosen);
  }

  #showStatus({ entries, findings, history, outbox }) {
    const faults = findings.filter((finding) => finding.is_fault).length;
    const unsettled = entries.filter((entry) => entry.conflicts.length).length;
    const showBadge = (id, count, text) => {
      byId(id).hidden = !count;
      if (byId(id).textContent !== text) byId(id).textContent = text; // or a screen reader would repeat it
    };
    showBadge("faults", faults, `${faults} ${faults === 1 ? "fault" : "faults"}`);
    showBadge("unsettled", unsettled, `${unsettled} to settle`);
    showBadge("valid", entries.length && !faults, "Valid");
    byId("verdict").classList.toggle("unchecked", outbox.waiting.length > 0);
    byId("no-entries").hidden = entries.length > 0;
    byId("undo").disabled = !history.done.length;
    byId("redo").disabled = !history.undone.length;
  }
}
