// @ts-nocheck
export const UNREACHABLE = "Benchside cannot be reached. Check that it is running, then try again.";
const TIMEOUT_MS = 30_000;

/** A request that did not succeed. `status` is 0 when no answer came. */
export class RequestError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @returns {never} */
export function throwUnreachable() {
  throw new RequestError(0, UNREACHABLE);
}

export async function request(url, options) {
  // A dropped network can leave a request hanging for many minutes.
  const response = await fetch(url, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(throwUnreachable);
  if (!response.ok) throw new RequestError(response.status, await response.text());
  return response.json().catch(throwUnreachable);
}

/** The error that asking for `url` meets now, if any. Its content is not read. */
export async function obstacleTo(url) {
  const options = { cache: "no-store", headers: { Range: "bytes=0-0" }, signal: AbortSignal.timeout(TIMEOUT_MS) };
  try {
    const response = await fetch(url, options);
    return response.ok ? undefined : new RequestError(response.status, await response.text());
  } catch {
    return new RequestError(0, UNREACHABLE);
  }
}

export function get(url) {
  return request(url, { cache: "no-store" }); // or Back would show what was there before the last edits
}

/** The request is completed even if the page closes first. */
export function put(url, body) {
  const json = JSON.stringify(body);
  const keepalive = json.length < 16_000; // browsers refuse to keep large requests alive
  return request(url, { method: "PUT", headers: { "Content-Type": "application/json" }, body: json, keepalive });
}

/** A random UUID. `crypto.randomUUID` is missing on pages served over plain HTTP. */
export function newId() {
  const digit = (mask, fixed = 0) => ((crypto.getRandomValues(new Uint8Array(1))[0] & mask) | fixed).toString(16);
  return "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, (kind) => (kind === "x" ? digit(15) : digit(3, 8)));
}
