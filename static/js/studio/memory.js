/**
 * A value that the browser remembers for one person and recording. It is a convenience: only the latest `kept` of
 * each kind stay, which leaves the storage to unsent edits.
 */
export class Memory {
  constructor(kind, name, kept) {
    Object.assign(this, { kind, kept, key: `${kind}:${name}` });
  }

  read() {
    return JSON.parse(localStorage.getItem(this.key));
  }

  write(value) {
    const others = JSON.parse(localStorage.getItem(this.kind) ?? "[]").filter((key) => key !== this.key);
    for (const key of others.splice(this.kept - 1)) localStorage.removeItem(key);
    try {
      localStorage.setItem(this.kind, JSON.stringify([this.key, ...others]));
      localStorage.setItem(this.key, JSON.stringify(value));
    } catch {
      localStorage.removeItem(this.key);
    }
  }
}
