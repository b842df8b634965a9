// Sends one recording's files in chunks. The server says how much it has, so any attempt can be the first.

import { newId, RequestError, UNREACHABLE } from "../api.js";

const CHUNK_BYTES = 8 * 2 ** 20;
const PATIENCE_MS = 120_000;
const PAUSE_MS = 1000;
const PASSING = [0, 502, 503, 504];

export async function send(method, url, body, signal) {
  const raw = body instanceof ArrayBuffer;
  const options = {
    method,
    headers: raw ? {} : { "Content-Type": "application/json" },
    body: raw ? body : JSON.stringify(body),
    signal: AbortSignal.any([AbortSignal.timeout(PATIENCE_MS), ...(signal ? [signal] : [])]),
  };
  const unreachable = () => {
    throw new RequestError(0, UNREACHABLE);
  };
  const response = await fetch(url, options).catch(unreachable);
  const text = await response.text().catch(unreachable);
  if (!response.ok) throw new RequestError(response.status, text);
  return text && JSON.parse(text);
}

export class Transfer {
  #jobId = newId();
  #cancelling = new AbortController();
  #standings = [];
  #sent = false;

  constructor(url, { files, speakers }) {
    Object.assign(this, { url, files });
    this.size = files.reduce((sum, file) => sum + file.size, 0);
    this.upload = {
      speakers,
      files: files.map(({ name, size, lastModified }) => ({ name, size, modified: lastModified })),
    };
  }

  get received() {
    return this.#standings.reduce((sum, standing) => sum + standing.received, 0);
  }

  /** Goes on through lost connections until it is done, cancelled or refused. */
  async run(report) {
    while (!this.#cancelling.signal.aborted) {
      try {
        return await this.#attempt(report);
      } catch (error) {
        if (!PASSING.includes(error.status)) {
          this.#sent = false;
          throw error;
        }
        report("Connection lost. It will go on by itself.");
        await new Promise((resume) => setTimeout(resume, PAUSE_MS));
      }
    }
  }

  async cancel() {
    this.#cancelling.abort();
    // What cannot be removed now is cleared away later by the server.
    await Promise.allSettled(this.#standings.map(({ id }) => send("DELETE", `${this.url}/uploads/${id}`)));
  }

  async #attempt(report) {
    if (!this.#sent) {
      this.#standings = await this.#send("POST", "uploads", this.upload);
      const status = `${this.received ? "Resumed" : "Uploading"}. Keep this page open.`;
      for (const [index, file] of this.files.entries()) {
        await this.#sendFile(file, this.#standings[index], () => report(status));
      }
      this.#sent = true;
    }
    await this.#send("PUT", `arrivals/${this.#jobId}`, this.upload);
  }

  async #sendFile(file, standing, report) {
    while (standing.received < file.size) {
      report();
      const chunk = await read(file, standing.received);
      await this.#send("PUT", `uploads/${standing.id}?offset=${standing.received}`, chunk);
      standing.received += chunk.byteLength;
    }
  }

  #send(method, path, body) {
    return send(method, `${this.url}/${path}`, body, this.#cancelling.signal);
  }
}

/** Read apart from sending, or a card that was pulled out would look like a lost connection. */
async function read(file, offset) {
  try {
    return await file.slice(offset, offset + CHUNK_BYTES).arrayBuffer();
  } catch {
    throw new Error(`${file.name} can no longer be read. Check that it is still there, then choose it again.`);
  }
}
