import { get } from "../api.js";
import { byId } from "../ui.js";
import { rowsOf } from "./rows.js";

const ROW = 68; // pixels, as in review.css
const SPARE = 4;
const NAMES = { draft: "waiting", accepted: "accepted", rejected: "rejected" };

export const stateName = (state) => NAMES[state];
export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** The filtered list. It keeps its order until it is loaded again, and only the rows in view are elements. */
export class Queue {
  entries = [];
  marked = new Set();
  states = {};
  #places = new Map();
  #current;
  #loading;
  #filters = byId("filters");
  #scroller = byId("scroller");
  #list = byId("entries");
  #hard = byId("hard-checks").content.textContent.split(" ");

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

  /** False if a later load has overtaken it. */
  async load(answerFirst) {
    const loading = get(`${this.url}?${this.query}&answer_first=${answerFirst}`);
    this.#loading = loading;
    const { entries, states, flags } = await loading;
    if (this.#loading !== loading) return false;
    this.entries = entries.map(([id, stamp, state, question, stage, recording, flags]) => {
      return { id, stamp, state, question, stage, recording, flags, listedAs: state };
    });
    this.#places = new Map(this.entries.map(({ id }, place) => [id, place]));
    this.states = { draft: 0, accepted: 0, rejected: 0, ...states };
    this.marked.clear();
    for (const option of [...this.#filters.elements.check.options].slice(1)) {
      option.text = `${option.dataset.title} (${(flags[option.value] ?? 0).toLocaleString("en")})`;
      option.hidden = !flags[option.value] && !option.selected;
    }
    this.#list.style.height = `${this.entries.length * ROW}px`;
    this.point(this.#current);
    return true;
  }

  placeOf(id) {
    return this.#places.get(id) ?? -1;
  }

  beside(id, step) {
    return this.entries[this.placeOf(id) + step]?.id;
  }

  /** The next item that has not been decided since the list was loaded, going round to the start. */
  undecidedAfter(id) {
    const [{ entries }, place] = [this, this.placeOf(id)];
    for (let step = 1; step <= entries.length; step++) {
      const entry = entries[(place + step) % entries.length];
      const decided = entry.decided || entry.state !== entry.listedAs;
      if (entry.id !== id && (!decided || entry.state === "draft")) return entry.id;
    }
  }

  update(id, changes) {
    const entry = this.entries[this.placeOf(id)];
    if (!entry) return;
    this.states[entry.state]--;
    for (const name of ["stamp", "state", "question", "flags", "decided"]) entry[name] = changes[name] ?? entry[name];
    this.states[entry.state]++;
    this.#draw();
  }

  mark(id) {
    if (this.placeOf(id) >= 0 && !this.marked.delete(id)) this.marked.add(id);
    this.#draw();
  }

  markOnly(ids) {
    this.marked = new Set(ids.filter((id) => this.placeOf(id) >= 0));
    this.#draw();
  }

  point(id) {
    this.#current = id;
    const [scroller, top] = [this.#scroller, this.placeOf(id) * ROW];
    const inView = top >= scroller.scrollTop && top + 2 * ROW <= scroller.scrollTop + scroller.clientHeight;
    if (top >= 0 && !inView) scroller.scrollTop = top - 2 * ROW;
    this.#draw();
  }

  #draw() {
    if (!this.#loading || this.states.draft === undefined) return;
    const [{ scrollTop, clientHeight }, { query }] = [this.#scroller, this];
    const first = Math.max(0, Math.floor(scrollTop / ROW) - SPARE);
    const entries = this.entries.slice(first, first + Math.ceil(clientHeight / ROW) + 2 * SPARE);
    const rows = rowsOf(this.#list, "entry", entries.length);
    // Rows that have scrolled away go to the end, so that the others need no new layout.
    const gone = [...rows].findIndex((row) => row.dataset.id === entries[0].id);
    if (gone > 0) this.#list.append(...[...rows].slice(0, gone));
    for (const [index, entry] of entries.entries()) this.#fill(rows[index], entry, query);
    this.#list.style.paddingTop = `${first * ROW}px`;
    this.#tally();
  }

  #fill(row, { id, state, question, stage, recording, flags }, query) {
    const part = (selector) => row.querySelector(selector);
    const current = id === this.#current;
    const drawn = JSON.stringify([id, state, question, flags, current, this.marked.has(id), query]);
    if (row.drawn === drawn) return;
    row.drawn = drawn;
    row.dataset.id = id;
    row.className = current ? "current" : state;
    part("input").checked = this.marked.has(id);
    Object.assign(part("a"), { href: `/items/${id}?${query}`, ariaCurrent: current ? "page" : null });
    part("a").tabIndex = current || id === this.entries[0].id ? 0 : -1;
    part(".headline").textContent = question;
    Object.assign(part(".mark"), { className: `mark ${state}`, ariaLabel: stateName(state) });
    part(".where").textContent = this.#filters.elements.recording.value ? stage : `${stage} · ${recording}`;
    const title = this.#filters.elements.check.querySelector(`[value="${flags[0]}"]`)?.dataset.title;
    const tone = flags.some((flag) => this.#hard.includes(flag)) ? "bad" : "warn";
    Object.assign(part(".badge"), {
      hidden: !flags.length,
      textContent: title ?? "Flagged",
      className: `badge ${tone}`,
    });
  }

  #tally() {
    const { draft, accepted, rejected } = this.states;
    Object.assign(byId("progress"), { max: draft + accepted + rejected || 1, value: accepted + rejected });
    const counts = Object.keys(NAMES).map((state) => `${this.states[state].toLocaleString("en")} ${NAMES[state]}`);
    byId("tally").textContent = counts.join(" · ");
    byId("bulk-name").textContent = this.marked.size ? `${this.marked.size} marked` : "Bulk";
  }
}
