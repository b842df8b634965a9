import { get, put } from "../api.js";

/** @typedef {import("./alignment.js").Placement & { alignment: string, message: string }} Alignment */

/** A track's alignment, which saves itself. It sends "change", and "refused" with the reason. */
export class SavedAlignment extends EventTarget {
  /** @type {Alignment[]} */
  #earlier = [];
  /** @type {Alignment[]} What could be undone when the server last took a change. */
  #earlierWhenSaved = [];
  #saved;
  saving = false;

  /**
   * @param {string} url
   * @param {Alignment & { words: string }} saved
   */
  constructor(url, saved) {
    super();
    this.url = url;
    this.#saved = saved;
    /** @type {Alignment} */
    this.current = saved;
  }

  get words() {
    return this.#saved.words;
  }

  get canUndo() {
    return this.#earlier.length > 0;
  }

  /** @param {import("./alignment.js").Placement} placement */
  set({ offset, drift }) {
    const wanted = { offset: Number(offset.toFixed(3)), drift, alignment: "manual", message: "" };
    const { current } = this;
    if (current.alignment === "manual" && current.offset === wanted.offset && current.drift === drift) return;
    this.#earlier.push(current);
    this.#save(wanted);
  }

  undo() {
    const earlier = this.#earlier.pop();
    if (earlier) this.#save(earlier);
  }

  /**
   * One request is under way at a time, since each says what the last one left.
   * @param {Alignment} wanted
   */
  async #save(wanted) {
    const wasSaving = this.saving;
    [this.current, this.saving] = [wanted, true];
    this.dispatchEvent(new Event("change"));
    if (wasSaving) return;
    try {
      for (let sent; sent !== this.current; ) {
        sent = this.current;
        const earlier = [...this.#earlier];
        this.#saved = await put(this.url, { seen: this.#saved, wanted: sent });
        this.#earlierWhenSaved = earlier;
      }
    } catch (error) {
      this.#saved = await get(this.url).catch(() => this.#saved);
      // Undo must not step back over what someone else has done.
      if (/** @type {{ status: number }} */ (error).status === 409) this.#earlierWhenSaved = [];
      this.#earlier = [...this.#earlierWhenSaved];
      this.dispatchEvent(new CustomEvent("refused", { detail: /** @type {Error} */ (error).message }));
    }
    [this.current, this.saving] = [this.#saved, false];
    this.dispatchEvent(new Event("change"));
  }
}
