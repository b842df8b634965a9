import { get } from "../api.js";
import { clock } from "../time.js";
import { Tracks } from "../tracks/tracks.js";
import { byId, toast } from "../ui.js";
import * as changes from "./changes.js";
import { Evidence } from "./evidence.js";
import { Inspector } from "./inspector.js";
import { List } from "./list.js";
import { Playhead } from "./playhead.js";
import { showRefusals } from "./refusals.js";
import { Store } from "./store.js";

const NEW_LENGTH = 5;
const SEEK_ERROR = 0.01; // a browser may report a time just short of the one it was told to seek

const { Impossible, isAction } = changes;

/** Do it, or say why it cannot be done. */
export function attempt(action) {
  try {
    action();
  } catch (error) {
    if (!(error instanceof Impossible)) throw error;
    toast(error.message);
  }
}

/** Keeps the list, the form, the strip and the video on the same entry. */
export class Editor {
  #chosen;

  constructor(element) {
    this.duration = Number(element.dataset.duration) || Infinity;
    this.store = new Store(element.dataset, byId("saved"), () => this.#show());
    this.playhead = new Playhead(element.querySelector("video"), (time) => this.#showTime(time));
    this.evidence = new Evidence(byId("entry"), (time) => this.playhead.seek(time));
    this.list = new List(byId("entries"), { onChoose: (id) => this.visit(id), onFill: (time) => this.#fill(time) });
    this.inspector = new Inspector(byId("entry"), {
      onEdit: (edit, run) => this.store.edit(edit, { run }),
      onMove: (...move) => this.move(...move),
    });
    this.tracks = new Tracks(byId("tracks"), {
      onSeek: (time) => this.playhead.seek(time),
      onChoose: (id) => this.visit(id),
      onDraw: (row, start, end) => this.#add(start, end, { state: row === "States" }),
      onResize: (id, start, end) => attempt(() => this.#resize(id, start, end)),
    });
  }

  get chosen() {
    const entry = this.store.find(this.#chosen);
    if (!entry) throw new Impossible("Choose an entry first.");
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

  /** Choose it, and bring the video and the strip to it. */
  visit(id) {
    this.choose(id);
    const { start, end } = this.chosen;
    if (this.playhead.time < start || this.playhead.time + SEEK_ERROR >= end) this.playhead.seek(start);
    this.tracks.reveal(start, end);
  }

  step(by) {
    const { entries } = this.store;
    const index = entries.findIndex(({ id }) => id === this.#chosen);
    const next = index < 0 ? (this.#playing(this.playhead.time) ?? entries[0]) : entries[index + by];
    if (next) this.visit(next.id);
  }

  /** Visit the next entry that has a fault or a conflict, going round at the end. */
  nextFlagged({ faults = false, conflicts = false }) {
    const { entries, findings } = this.store;
    const times = new Set(findings.filter((finding) => finding.is_fault).map(({ time }) => time));
    const from = entries.findIndex(({ id }) => id === this.#chosen) + 1;
    const isFlagged = (entry) => (faults && times.has(entry.start)) || (conflicts && entry.conflicts.length);
    const next = [...entries.slice(from), ...entries.slice(0, from)].find(isFlagged);
    if (!next) throw new Impossible("Nothing is flagged.");
    this.visit(next.id);
  }

  /** Make these changes, and choose the first entry that they leave. */
  edit(edit, options) {
    this.store.edit(edit, options);
    this.follow(edit);
  }

  follow(edit) {
    const left = edit?.find(({ after }) => after);
    if (left) this.choose(left.id);
  }

  move(entry, bound, time, run) {
    if (time > this.duration + 0.05) throw new Impossible(`The recording ends at ${clock(this.duration, 1)}.`);
    if (time === entry[bound]) return;
    const neighbours = this.inspector.movesNeighbours ? this.store.entries : [];
    this.store.edit(changes.move(entry, bound, time, neighbours), { run });
  }

  /** A new action stops at the next one. */
  addAtPlayhead({ state }) {
    const start = Math.max(0, Math.min(this.playhead.time, this.duration - 1));
    const next = state ? undefined : this.#nextAction(start);
    this.#add(start, Math.min(start + NEW_LENGTH, next?.start ?? Infinity, this.duration), { state });
  }

  #fill(time) {
    const next = this.#nextAction(time);
    if (next) this.#add(time, next.start, { state: false });
  }

  #add(start, end, kind) {
    this.edit(changes.add(start, end, kind));
    this.visit(this.#chosen);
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

  #playing(time) {
    const now = time + SEEK_ERROR;
    return this.store.entries.findLast((entry) => entry.start <= now && now < entry.end && isAction(entry));
  }

  #showTime(time) {
    this.tracks.setTime(time);
    this.list.markPlaying(this.#playing(time)?.id);
  }

  #show() {
    const { entries, findings } = this.store;
    this.list.show(entries, findings, this.#chosen);
    this.#showTime(this.playhead.time);
    this.#showRows(entries);
    this.#showStanding(this.store);
    showRefusals(byId("refusals"), this.store);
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

  #showStanding({ entries, findings, history, outbox }) {
    const faults = findings.filter((finding) => finding.is_fault).length;
    const unsettled = entries.filter((entry) => entry.conflicts.length).length;
    const say = (id, count, text) => {
      byId(id).hidden = !count;
      if (byId(id).textContent !== text) byId(id).textContent = text; // or a screen reader would repeat it
    };
    say("faults", faults, `${faults} ${faults === 1 ? "fault" : "faults"}`);
    say("unsettled", unsettled, `${unsettled} to settle`);
    say("valid", entries.length && !faults, "Valid");
    byId("verdict").classList.toggle("unchecked", outbox.waiting.length > 0);
    byId("no-entries").hidden = entries.length > 0;
    byId("undo").disabled = !history.done.length;
    byId("redo").disabled = !history.undone.length;
  }
}
