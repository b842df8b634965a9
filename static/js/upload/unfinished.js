// The uploads that this browser has begun and not finished, so that a later visit can say so.

import { formatBytes, fromTemplate, partsOf } from "../ui.js";

/** @typedef {{ name: string, received: number, size: number }} Progress */

export class UnfinishedUploads {
  /** @type {Map<string, Element>} */
  #rows = new Map();
  #prefix;

  /**
   * @param {string} url The project's address.
   * @param {HTMLElement} list Where those of earlier visits are shown.
   */
  constructor(url, list) {
    this.#prefix = `benchside:upload:${url}:`;
    for (const [key, saved] of Object.entries(localStorage)) {
      if (key.startsWith(this.#prefix)) list.append(this.#row(key, JSON.parse(saved)));
    }
    // Another tab is still sending this one.
    window.addEventListener("storage", ({ key }) => key && this.#rows.get(key)?.remove());
  }

  /** @param {File} first @param {Progress} progress */
  remember(first, progress) {
    const key = this.#keyOf(first);
    this.#rows.get(key)?.remove();
    try {
      localStorage.setItem(key, JSON.stringify(progress));
    } catch {
      // With storage full, the upload itself still goes on.
    }
  }

  /** @param {File} first */
  forget(first) {
    localStorage.removeItem(this.#keyOf(first));
  }

  /** @param {File} file */
  #keyOf({ name, size }) {
    return `${this.#prefix}${name}:${size}`;
  }

  /** @param {string} key @param {Progress} progress */
  #row(key, { name, received, size }) {
    const row = partsOf(fromTemplate("unfinished-upload"));
    row.name.textContent = name;
    row.amount.textContent = `${formatBytes(received)} of ${formatBytes(size)}`;
    row.dismiss.onclick = () => {
      localStorage.removeItem(key);
      row.element.remove();
    };
    this.#rows.set(key, row.element);
    return row.element;
  }
}
