// @ts-nocheck
import { get } from "../api.js";
import { byId, formatNumber, setRowCount } from "../ui.js";

const ROW_HEIGHT = 68; // pixels, as in review.css
const EXTRA_ROWS = 4;
const STATE_NAMES = { draft: "waiting", accepted: "accepted", rejected: "rejected" };

export const stateName = (state) => STATE_NAMES[state];

export const countItems = (entries) => entries.reduce((sum, { size }) => sum + size, 0);

/**
 * The filtered list. It keeps its order until it is loaded again, and only the rows in view are elements.
 * A contrast set has one entry, which the id of any of its members finds.
 */
export class Queue {
  entries = [];
  marked = new Set();
  states = {};
  #indexById = new Map();
  #itemCount = 0;
  #current;
  #loading;
  #filters = byId("filters");
  #scroller = byId("scroller");
  #list = byId("entries");
  #hardChecks = byId("hard-checks").content.textContent.split(" ");

  constructor(url, { onOpen }) {
    this.url = url;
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

  /** Returns false if a later load has overtaken this one. */
  async load(answerFirst) {
    const loading = get(`${this.url}?${this.query}&answer_first=${answerFirst}`);
    this.#loading = loading;
    const { entries, states, flags, sets } = await loading;
    if (this.#loading !== loading) return false;
    this.#indexById = new Map();
    this.#itemCount = 0;
    this.entries = entries.map(([id, stamp, state, question, stage, recording, flags], index) => {
      const [members, answers] = sets[id] ?? [[id]];
      const [size, first] = [members.length, this.#itemCount + 1];
      for (const member of members) this.#indexById.set(member, index);
      this.#itemCount += size;
      return { id, stamp, state, question, stage, recording, flags, answers, size, first, loadedState: state };
    });
    this.states = { draft: 0, accepted: 0, rejected: 0, ...states };
    this.marked.clear();
    for (const option of [...this.#filters.elements.check.options].slice(1)) {
      option.text = `${option.dataset.title} (${formatNumber(flags[option.value] ?? 0)})`;
      option.hidden = !flags[option.value] && !option.selected;
    }
    this.#list.style.height = `${this.entries.length * ROW_HEIGHT}px`;
    this.setCurrent(this.#current);
    return true;
  }

  indexOf(id) {
    return this.#indexById.get(id) ?? -1;
  }

  positionOf(id) {
    const entry = this.#entryOf(id);
    if (!entry) return;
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
    if (!entry) return;
    this.states[entry.state] -= entry.size;
    for (const name of ["stamp", "state", "question", "flags", "decided"]) entry[name] = changes[name] ?? entry[name];
    if (entry.answers && changes.members) entry.answers = changes.options.toSorted();
    this.states[entry.state] += entry.size;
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
    if (!this.#loading || this.states.draft === undefined) return;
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
  }

  #fill(row, { id, state, question, stage, recording, flags, answers, size }, query) {
    const part = (selector) => row.querySelector(selector);
    const current = id === this.#entryOf(this.#current)?.id;
    const [headline, kind] = answers ? [answers.join(" / "), `set of ${size}`] : [question, stage];
    const drawn = JSON.stringify([id, state, headline, kind, flags, current, this.marked.has(id), query]);
    if (row.drawn === drawn) return;
    row.drawn = drawn;
    row.dataset.id = id;
    row.className = current ? "current" : state;
    part("input").checked = this.marked.has(id);
    Object.assign(part("a"), { href: `/items/${id}?${query}`, ariaCurrent: current ? "page" : null });
    part("a").tabIndex = current || id === this.entries[0].id ? 0 : -1;
    part(".headline").textContent = headline;
    Object.assign(part(".mark"), { className: `mark ${state}`, ariaLabel: stateName(state) });
    part(".where").textContent = this.#filters.elements.recording.value ? kind : `${kind} · ${recording}`;
    const title = this.#filters.elements.check.querySelector(`[value="${flags[0]}"]`)?.dataset.title;
    const tone = flags.some((flag) => this.#hardChecks.includes(flag)) ? "bad" : "warn";
    Object.assign(part(".badge"), { hidden: !flags.length, textContent: title, className: `badge ${tone}` });
  }

  #showCounts() {
    const { draft, accepted, rejected } = this.states;
    Object.assign(byId("progress"), { max: draft + accepted + rejected || 1, value: accepted + rejected });
    const counts = Object.entries(STATE_NAMES).map(([state, name]) => `${formatNumber(this.states[state])} ${name}`);
    byId("tally").textContent = counts.join(" · ");
    const marked = countItems([...this.marked].map((id) => this.#entryOf(id)));
    byId("bulk-name").textContent = marked ? `${marked} marked` : "Bulk";
  }
}
