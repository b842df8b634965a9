// @ts-nocheck
/**
 * A value in local storage for one person and recording. Only the latest `limit` values of each kind are kept,
 * so that they cannot fill the storage that unsent edits need.
 */
export class CachedValue {
  constructor(kind, name, limit) {
    Object.assign(this, { kind, limit, key: `${kind}:${name}` });
  }

  read() {
    return JSON.parse(localStorage.getItem(this.key));
  }

  write(value) {
    const others = JSON.parse(localStorage.getItem(this.kind) ?? "[]").filter((key) => key !== this.key);
    for (const key of others.splice(this.limit - 1)) localStorage.removeItem(key);
    try {
      localStorage.setItem(this.kind, JSON.stringify([this.key, ...others]));
      localStorage.setItem(this.key, JSON.stringify(value));
    } catch {
      localStorage.removeItem(this.key);
    }
  }
}
