// @ts-nocheck
import { get } from "../api.js";
import { VideoPane } from "../pane/pane.js";
import { Strip } from "../strip/strip.js";
import { formatTime } from "../time.js";
import { byId, refresh, toast } from "../ui.js";
import * as changes from "./changes.js";
import { Evidence } from "./evidence.js";
import { EntryInspector } from "./inspector.js";
import { EntryList } from "./list.js";
import { showRefusedEdits } from "./refused-edits.js";
import { TimelineStore } from "./store.js";

const NEW_ENTRY_SECONDS = 5;
const SEEK_TOLERANCE = 0.01; // a browser may report a time just short of the one it was told to seek

const SOURCE_NAMES = { scene: "Scenes", clip: "Clip states" };

const { InvalidEdit, isAction } = changes;

export function runAction(action, event) {
  try {
    action(event);
  } catch (error) {
    if (!(error instanceof InvalidEdit)) throw error;
    toast(error.message);
  }
}

/** Keeps the list, the form, the strip and the video on the same entry, scene or clip state. */
export class TimelineEditor {
  #chosen;
  #sources;
  #rowsAtPress = [];

  constructor(element) {
    this.element = element;
    this.duration = Number(element.dataset.duration) || Infinity;
    this.store = new TimelineStore(element.dataset, byId("saved"), () => this.#show());
    this.pane = new VideoPane(byId("video-pane"));
    this.playhead = this.pane.playback;
    this.playhead.addEventListener("update", () => this.#showTime(this.playhead.time));
    this.evidence = new Evidence(byId("entry"), (time) => this.playhead.seek(time));
    this.list = new EntryList(byId("entries"), {
      onChoose: (id) => this.goToEntry(id),
      onFillGap: (time) => this.#fillGap(time),
    });
    this.inspector = new EntryInspector(byId("entry"), {
      onEdit: (edit, run) => this.store.edit(edit, { run }),
      onMove: (...move) => this.move(...move),
      onTyping: (typing) => Object.assign(this.store.outbox, { typing }),
    });
    this.strip = new Strip(byId("strip"), {
      onSeek: (time) => this.playhead.seek(time),
      onChoose: (id) => this.goToEntry(id),
      onDraw: (row, start, end) => runAction(() => this.#add(start, end, { state: row === "States" })),
      onResize: (id, start, end) => runAction(() => this.#resize(id, start, end)),
    });
    byId("strip").addEventListener("pointerdown", () => {
      this.#rowsAtPress = this.store.rows;
    });
  }

  /** Which rows are being edited: "entry", "scene" or "clip". */
  get kind() {
    return this.element.dataset.kind;
  }

  get entries() {
    return this.store.ofKind(this.kind);
  }

  get findings() {
    return this.kind === "entry" ? this.store.findings : [];
  }

  get chosen() {
    const entry = this.store.find(this.#chosen);
    if (!entry) throw new InvalidEdit("Choose an entry first.");
    return entry;
  }

  async load() {
    const [evidence] = await Promise.all([get(`${this.store.url}/evidence`), this.store.load()]);
    for (const kind of ["narrated", "speech"]) this.evidence.set(kind, evidence[kind]);
    this.strip.setLines(evidence.speech);
    this.#show();
  }

  /** Edit another kind of row, beginning with the one at the playhead. */
  open(kind) {
    this.element.dataset.kind = kind;
    this.choose(kind === "entry" ? undefined : (this.#actionAt(this.playhead.time) ?? this.entries[0])?.id);
  }

  leave() {
    if (this.store.find(this.#chosen)) this.choose(undefined);
    else this.open("entry");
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
    this.strip.reveal(start, end);
  }

  step(by) {
    const { entries } = this;
    const index = entries.findIndex(({ id }) => id === this.#chosen);
    const next = index < 0 ? (this.#actionAt(this.playhead.time) ?? entries[0]) : entries[index + by];
    if (next) this.goToEntry(next.id);
  }

  /** Go to the next entry that has a fault or a conflict, wrapping round at the end. */
  nextFlagged({ faults = false, conflicts = false }) {
    const { entries, findings } = this;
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
    if (!edit) return;
    const remaining = edit.find(({ after }) => after);
    this.element.dataset.kind = (remaining?.after ?? edit[0].before).kind ?? "entry";
    this.choose(remaining?.id ?? this.#chosen);
  }

  /** Returns the entry as it is after the move. */
  move(entry, bound, time, run, rows = this.store.rows) {
    if (time > this.duration + 0.05) throw new InvalidEdit(`The recording ends at ${formatTime(this.duration, 1)}.`);
    if (time === entry[bound]) return entry;
    const neighbours = this.inspector.movesNeighbours ? rows.filter(({ kind }) => kind === entry.kind) : [];
    const edit = changes.move(entry, bound, time, neighbours);
    this.store.edit(edit, { run });
    return edit[0].after;
  }

  remove() {
    const deleted = this.chosen;
    if (this.kind !== "entry") throw new InvalidEdit(`To remove a ${changes.NOUNS[this.kind]}, join it with another.`);
    const index = this.entries.indexOf(deleted);
    this.edit(changes.deleteEntry(deleted), { keepOut: true });
    this.choose((this.entries[index] ?? this.entries.at(-1))?.id);
    toast("Deleted. Press Z to undo.");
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

  #add(start, end, options) {
    if (this.kind !== "entry") throw new InvalidEdit(`To add a ${changes.NOUNS[this.kind]}, split one.`);
    this.edit(changes.add(start, end, options));
    this.goToEntry(this.#chosen);
    this.inspector.focus();
  }

  /** A drag is an edit of the rows as they were when it began, whatever a colleague has done since. */
  #resize(id, start, end) {
    this.choose(id);
    const entry = this.#rowsAtPress.find((row) => row.id === id) ?? this.chosen;
    const [bound, time] = start === entry.start ? ["end", end] : ["start", start];
    this.move(entry, bound, time, undefined, this.#rowsAtPress);
  }

  #nextAction(time) {
    return this.entries.find((entry) => isAction(entry) && entry.start > time + 0.5);
  }

  #actionAt(time) {
    const now = time + SEEK_TOLERANCE;
    return this.entries.findLast((entry) => entry.start <= now && now < entry.end && isAction(entry));
  }

  #showTime(time) {
    this.strip.setTime(time);
    this.list.markPlaying(this.#actionAt(time)?.id);
  }

  #show() {
    const { entries, findings, store } = this;
    // Bars without an id are not chosen by a click.
    const bars = (kind) => store.ofKind(kind).map(({ id, ...bar }) => bar);
    this.evidence.set("seen", this.kind === "clip" ? [] : bars("clip"));
    this.strip.setScenes(bars("scene"));
    this.list.show(entries, findings, this.#chosen);
    this.#showTime(this.playhead.time);
    this.#showRows(entries);
    this.#showStatus(entries, store);
    this.#refreshSources();
    showRefusedEdits(byId("refusals"), store);
    const entry = store.find(this.#chosen);
    if (entry) this.evidence.show(entry);
    this.inspector.show(entry, this.#chosen);
  }

  /** The server words the list of sources, with what is out of date. */
  #refreshSources() {
    const { sources } = this.store;
    if (this.#sources && sources !== this.#sources) refresh();
    this.#sources = sources;
  }

  #showRows(entries) {
    const states = entries.filter((entry) => !isAction(entry));
    const timeline = [
      { name: "Actions", hue: 3, bars: entries.filter(isAction) },
      { name: "States", hue: 2, bars: states.map((state) => ({ ...state, text: `${state.subject}: ${state.text}` })) },
    ];
    const sources = [
      { name: "Clip states", bars: this.evidence.all("seen"), fixed: true },
      { name: "ACTION spans", bars: this.evidence.all("narrated"), fixed: true },
    ];
    const editable = this.kind === "entry" ? timeline : [{ name: SOURCE_NAMES[this.kind], hue: 3, bars: entries }];
    this.strip.setRows([...editable, ...sources.filter(({ bars }) => bars.length)]);
    this.strip.choose(this.#chosen);
  }

  #showStatus(entries, { findings, history, outbox }) {
    const faults = findings.filter((finding) => finding.is_fault).length;
    const unsettled = entries.filter((entry) => entry.conflicts.length).length;
    const showBadge = (id, count, text) => {
      byId(id).hidden = !count;
      if (byId(id).textContent !== text) byId(id).textContent = text; // or a screen reader would repeat it
    };
    showBadge("faults", faults, `${faults} ${faults === 1 ? "fault" : "faults"}`);
    showBadge("unsettled", unsettled, `${unsettled} to settle`);
    showBadge("valid", entries.length && !faults, "No faults");
    byId("verdict").classList.toggle("unchecked", outbox.waiting.length > 0);
    byId("source-name").textContent = SOURCE_NAMES[this.kind] ?? "";
    byId("no-entries").hidden = entries.length > 0;
    byId("undo").disabled = !history.done.length;
    byId("redo").disabled = !history.undone.length;
  }
}
