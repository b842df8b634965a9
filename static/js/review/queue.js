// @ts-nocheck
import { get } from "../api.js";
import { byId, formatNumber, setRowCount } from "../ui.js";
import { stageTitle } from "./stages.js";
import { STATE_NAMES } from "./states.js";

const ROW_HEIGHT = 68; // pixels, as in review.css
const EXTRA_ROWS = 4;
const RETRY_MS = 2000;
const DELETED = { question: "This item has been deleted.", stage: "", recording: "", flags: [] };

export const countItems = (entries) => entries.reduce((sum, { size }) => sum + size, 0);

function newEntry([id, stamp, state], members) {
  const ids = members ?? [id];
  return { id, stamp, state, loadedState: state, ids, size: ids.length, isSet: Boolean(members), recordingNumber: 0 };
}

function textOf([id, , , question, stage, recording, flags], sets) {
  return { question, stage, recording, flags, answers: sets[id]?.[1] };
}

/**
 * The filtered list. It keeps its order until it is loaded again, and only the rows in view are elements.
 * A contrast set has one entry, which the id of any of its members finds.
 *
 * The first entries come by themselves, so that work can begin. The outline follows, with the order, counts and
 * stamps of the whole. The text of any other entry is fetched when it nears the view.
 */
export class Queue {
  entries = [];
  marked = new Set();
  states = {};
  /** Whether the outline has come. */
  isComplete = false;
  #indexById = new Map();
  #itemCount = 0;
  #current;
  #latest; // the last load that was begun
  #listed; // the load that the entries came from
  #earlyChanges = []; // to items that only the outline will list, which may have been read before them
  #fetchingText = false;
  #partSize = Number(byId("desk").dataset.partSize);
  #filters = byId("filters");
  #scroller = byId("scroller");
  #list = byId("entries");
  #hardChecks = byId("hard-checks").content.textContent.split(" ");

  constructor(url, { onOpen, onListed }) {
    this.url = url;
    this.onListed = onListed;
    this.#scroller.addEventListener("scroll", () => this.#draw());
    new ResizeObserver(() => this.#draw()).observe(this.#scroller);
    this.#list.addEventListener("click", (event) => {
      const { id } = event.target.closest("li")?.dataset ?? {};
      if (event.target.matches("input")) return this.mark(id);
      if (!id || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      onOpen(id);
    });
  }

  get query() {
    const chosen = [...new FormData(this.#filters)].filter(([, value]) => value);
    return new URLSearchParams(chosen).toString();
  }

  /** Whether the counts of states leave out some of the project's items. */
  get isNarrowed() {
    return [...new FormData(this.#filters)].some(([name, value]) => value && name !== "state");
  }

  /** Whether entries may be missing until the outline comes. */
  get isPartial() {
    return !this.isComplete && this.entries.length >= this.#partSize;
  }

  /** Calls `onListed` each time that entries are added, unless a later load has overtaken this one. */
  async load(answerFirst, { stay }) {
    const load = { answerFirst, query: `${this.query}&answer_first=${answerFirst}` };
    this.#latest = load;
    // The open item may be anywhere in the list, so only the outline can place it.
    if (!stay) {
      const { entries, sets } = await get(`${this.url}/first?${load.query}`);
      if (this.#latest !== load) return;
      this.#clear(load);
      for (const row of entries) this.#add({ ...newEntry(row, sets[row[0]]?.[0]), ...textOf(row, sets) });
      this.#draw();
      this.onListed({ stay });
    }
    await this.complete(load);
  }

  complete(load = this.#listed) {
    load.outline ??= get(`${this.url}/outline?${load.query}`).then(
      (outline) => (this.#latest === load || this.#listed === load) && this.#addOutline(load, outline),
      (error) => {
        load.outline = undefined;
        const retry = () => this.#listed === load && this.complete().catch(() => {});
        if (!error.status) setTimeout(retry, RETRY_MS);
        throw error;
      },
    );
    return load.outline;
  }

  #clear(load) {
    Object.assign(this, { entries: [], states: {}, isComplete: false });
    [this.#listed, this.#indexById, this.#itemCount] = [load, new Map(), 0];
    this.marked.clear();
  }

  #add(entry) {
    for (const id of entry.ids) this.#indexById.set(id, this.entries.length);
    entry.first = this.#itemCount + 1;
    this.#itemCount += entry.size;
    this.entries.push(entry);
  }

  /** Entries that are listed already keep their places, and whatever has been done to them. */
  #addOutline(load, { entries, members, states, flags }) {
    if (this.#listed !== load) this.#clear(load);
    const wasPlaced = this.indexOf(this.#current) >= 0;
    this.states = { draft: 0, voted: 0, split: 0, accepted: 0, rejected: 0, ...states };
    for (const row of entries) {
      const entry = newEntry(row, members[row[0]]);
      const listed = this.#entryOf(entry.ids.find((id) => this.#indexById.has(id)));
      if (listed) {
        this.states[entry.state] -= listed.size;
        this.states[listed.state] += listed.size;
      } else this.#add(entry);
      (listed ?? entry).recordingNumber = row[3];
    }
    this.isComplete = true;
    for (const [id, changes] of this.#earlyChanges.splice(0)) this.update(id, changes);
    for (const option of [...this.#filters.elements.check.options].slice(1)) {
      option.text = `${option.dataset.title} (${formatNumber(flags[option.value] ?? 0)})`;
      option.hidden = !flags[option.value] && !option.selected;
    }
    this.#draw();
    if (!wasPlaced) this.setCurrent(this.#current);
    this.onListed({ stay: true });
  }

  /** Only text is taken from the reply. Stamps stay as they were, so a bulk decision skips what has changed. */
  async #fetchText(from) {
    if (this.#fetchingText) return;
    this.#fetchingText = true;
    const wanted = this.entries.slice(from, from + this.#partSize).filter((entry) => entry.stage === undefined);
    const query = new URLSearchParams([
      ["answer_first", this.#listed.answerFirst],
      ...wanted.map(({ id }) => ["item", id]),
    ]);
    try {
      const { entries, sets } = await get(`${this.url}/entries?${query}`);
      for (const entry of wanted) {
        const row = entries.find(([id]) => (sets[id]?.[0] ?? [id]).includes(entry.id));
        for (const [name, value] of Object.entries(row ? textOf(row, sets) : DELETED)) entry[name] ??= value;
      }
    } catch {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    this.#fetchingText = false;
    this.#draw();
  }

  indexOf(id) {
    return this.#indexById.get(id) ?? -1;
  }

  positionOf(id) {
    const entry = this.#entryOf(id);
    if (!entry || !this.isComplete) return;
    const [first, last, all] = [entry.first, entry.first + entry.size - 1, this.#itemCount].map(formatNumber);
    return entry.size > 1 ? `Items ${first}–${last} of ${all}` : `Item ${first} of ${all}`;
  }

  #entryOf(id) {
    return this.entries[this.indexOf(id)];
  }

  neighbourOf(id, step) {
    return this.entries[this.indexOf(id) + step]?.id;
  }

  /** The next item that has not been decided since the list was loaded, going round to the start. */
  undecidedAfter(id) {
    const [{ entries }, index] = [this, this.indexOf(id)];
    for (let step = 1; step <= entries.length; step++) {
      const entry = entries[(index + step) % entries.length];
      const decided = entry.decided || entry.state !== entry.loadedState;
      if (entry !== entries[index] && (!decided || entry.state === "draft")) return entry.id;
    }
  }

  update(id, changes) {
    const entry = this.#entryOf(id);
    if (!entry && !this.isComplete) this.#earlyChanges.push([id, changes]);
    if (!entry) return;
    const before = entry.state;
    for (const name of ["stamp", "state", "question", "flags", "decided"]) entry[name] = changes[name] ?? entry[name];
    if (entry.isSet && changes.members) entry.answers = changes.options.toSorted();
    if (this.isComplete) {
      this.states[before] -= entry.size;
      this.states[entry.state] += entry.size;
    }
    this.#draw();
  }

  mark(id) {
    const entry = this.#entryOf(id);
    if (entry && !this.marked.delete(entry.id)) this.marked.add(entry.id);
    this.#draw();
  }

  markOnly(ids) {
    this.marked = new Set(ids.flatMap((id) => this.#entryOf(id)?.id ?? []));
    this.#draw();
  }

  setCurrent(id) {
    this.#current = id;
    const [scroller, top] = [this.#scroller, this.indexOf(id) * ROW_HEIGHT];
    const inView = top >= scroller.scrollTop && top + 2 * ROW_HEIGHT <= scroller.scrollTop + scroller.clientHeight;
    if (top >= 0 && !inView) scroller.scrollTop = top - 2 * ROW_HEIGHT;
    this.#draw();
  }

  #draw() {
    if (!this.#listed) return;
    this.#list.style.height = `${this.entries.length * ROW_HEIGHT}px`;
    const [{ scrollTop, clientHeight }, { query }] = [this.#scroller, this];
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - EXTRA_ROWS);
    const entries = this.entries.slice(first, first + Math.ceil(clientHeight / ROW_HEIGHT) + 2 * EXTRA_ROWS);
    const rows = setRowCount(this.#list, "entry", entries.length);
    // Rows that have scrolled away go to the end, so that the others need no new layout.
    const gone = [...rows].findIndex((row) => row.dataset.id === entries[0].id);
    if (gone > 0) this.#list.append(...[...rows].slice(0, gone));
    for (const [index, entry] of entries.entries()) this.#fill(rows[index], entry, query);
    this.#list.style.paddingTop = `${first * ROW_HEIGHT}px`;
    this.#showCounts();
    const lacking = entries.findIndex((entry) => entry.stage === undefined);
    if (lacking >= 0) this.#fetchText(Math.max(0, first + lacking - this.#partSize / 2));
  }

  #fill(row, { id, state, question = "", stage, recording, flags = [], answers, size }, query) {
    const part = (selector) => row.querySelector(selector);
    const current = id === this.#entryOf(this.#current)?.id;
    const [headline, kind] = answers ? [answers.join(" / "), `set of ${size}`] : [question, stageTitle(stage)];
    const drawn = JSON.stringify([id, state, headline, kind, recording, flags, current, this.marked.has(id), query]);
    if (row.drawn === drawn) return;
    row.drawn = drawn;
    row.dataset.id = id;
    row.className = current ? "current" : state;
    part("input").checked = this.marked.has(id);
    Object.assign(part("a"), { href: `/items/${id}?${query}`, ariaCurrent: current ? "page" : null });
    part("a").tabIndex = current || id === this.entries[0].id ? 0 : -1;
    part(".headline").textContent = headline;
    Object.assign(part(".mark"), { className: `mark ${state}`, ariaLabel: STATE_NAMES[state] });
    const where = this.#filters.elements.recording.value ? [kind] : [kind, recording];
    part(".where").textContent = where.filter(Boolean).join(" · ");
    const title = this.#filters.elements.check.querySelector(`[value="${flags[0]}"]`)?.dataset.title;
    const tone = flags.some((flag) => this.#hardChecks.includes(flag)) ? "bad" : "warn";
    Object.assign(part(".badge"), { hidden: !flags.length, textContent: title, className: `badge ${tone}` });
  }

  #showCounts() {
    const marked = countItems([...this.marked].map((id) => this.#entryOf(id)));
    byId("bulk-name").textContent = marked ? `${marked} marked` : "Bulk";
    if (!this.isComplete) return;
    const { draft, voted, split, accepted, rejected } = this.states;
    const done = voted + split + accepted + rejected;
    Object.assign(byId("progress"), { max: draft + done || 1, value: done });
    const counts = Object.entries(STATE_NAMES)
      .filter(([state]) => this.states[state] || !["voted", "split"].includes(state))
      .map(([state, name]) => `${formatNumber(this.states[state])} ${name}`);
    byId("tally").textContent = counts.join(" · ");
  }
}
