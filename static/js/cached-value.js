// @ts-nocheck
/**
 * A value in the browser's storage under a kind and a name, such as a person's and a recording's. Only the latest
 * `limit` values of each kind are kept, so that they cannot fill the storage that unsent edits need.
 */
export class CachedValue {
  constructor(storage, kind, name, limit) {
    Object.assign(this, { storage, kind, limit, key: `${kind}:${name}` });
  }

  read() {
    return JSON.parse(this.storage.getItem(this.key));
  }

  write(value) {
    const others = JSON.parse(this.storage.getItem(this.kind) ?? "[]").filter((key) => key !== this.key);
    for (const key of others.splice(this.limit - 1)) this.storage.removeItem(key);
    try {
      this.storage.setItem(this.kind, JSON.stringify([this.key, ...others]));
      this.storage.setItem(this.key, JSON.stringify(value));
    } catch {
      this.storage.removeItem(this.key);
    }
  }
}
