// As much of a browser as the scripts' logic needs.

// Node has this from version 21.
Map.groupBy ??= (items, keyOf) => {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
};

/** As in a browser, `Object.keys` lists what is stored. */
class Storage {
  getItem(key) {
    return Object.hasOwn(this, key) ? this[key] : null;
  }

  setItem(key, value) {
    this[key] = value;
  }

  removeItem(key) {
    delete this[key];
  }
}

export function element() {
  return {
    textContent: "",
    classList: { toggle() {} },
    toggleAttribute() {},
    replaceChildren(...children) {
      this.textContent = children.map((child) => child.text ?? child).join("");
    },
  };
}

/** Lets every promise that can settle do so. */
export const idle = () => new Promise(setImmediate);

/** Gives test `t` empty storage, a clock that moves only by `wait`, and `requests` that it answers itself. */
export function openBrowser(t) {
  t.mock.timers.enable({ apis: ["setTimeout", "setInterval"] });
  const [requests, toast] = [[], element()];
  const fetch = (url, { method = "GET", body }) =>
    new Promise((resolve, reject) => {
      const answer = (response) => {
        resolve({ ok: response.status < 400, ...response });
        return idle();
      };
      requests.push({
        method,
        url,
        body: typeof body === "string" ? JSON.parse(body) : body,
        reply: (value = {}) =>
          answer({ status: 200, json: async () => value, text: async () => JSON.stringify(value) }),
        fail: (status, message = "") => answer({ status, text: async () => message }),
        disconnect() {
          reject(new TypeError("Failed to fetch"));
          return idle();
        },
      });
    });
  const document = Object.assign(new EventTarget(), { createElement: element, getElementById: () => toast });
  const globals = { fetch, document, window: new EventTarget() };
  for (const [name, value] of Object.entries({
    ...globals,
    localStorage: new Storage(),
    sessionStorage: new Storage(),
  })) {
    Object.defineProperty(globalThis, name, { value, configurable: true });
  }
  const wait = (milliseconds) => {
    t.mock.timers.tick(milliseconds);
    return idle();
  };
  return { requests, toast, wait };
}
