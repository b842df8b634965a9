// @ts-nocheck
/** One value in the browser's storage. Where that is full or forbidden, it lasts as long as the page. */
export class StoredValue {
  #value;

  constructor(storage, key, fallback) {
    Object.assign(this, { storage, key: `benchside:review:${key}` });
    this.#value = JSON.parse(storage.getItem(this.key)) ?? fallback;
  }

  get value() {
    return this.#value;
  }

  set value(value) {
    this.#value = value;
    try {
      if (value === undefined) this.storage.removeItem(this.key);
      else this.storage.setItem(this.key, JSON.stringify(value));
    } catch {
      // It is still in `#value`.
    }
  }
}
