// @ts-nocheck
// Sends one recording's files in chunks. The server says how much it has, so every attempt resumes from there.

import { newId, RequestError, throwUnreachable } from "../api.js";

const CHUNK_BYTES = 8 * 2 ** 20;
const TIMEOUT_MS = 120_000;
const RETRY_MS = 1000;
const TRANSIENT_STATUSES = [0, 502, 503, 504];

export async function send(method, url, body, signal) {
  const raw = body instanceof ArrayBuffer;
  const options = {
    method,
    headers: raw ? {} : { "Content-Type": "application/json" },
    body: raw ? body : JSON.stringify(body),
    signal: AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])]),
  };
  const response = await fetch(url, options).catch(throwUnreachable);
  const text = await response.text().catch(throwUnreachable);
  if (!response.ok) throw new RequestError(response.status, text);
  return text && JSON.parse(text);
}

export class Transfer {
  #jobId = newId();
  #abortController = new AbortController();
  #fileStates = [];
  #sent = false;

  constructor(url, upload) {
    this.url = url;
    this.files = [upload, ...(upload.tracks ?? [])].flatMap((each) => each.files);
    this.size = this.files.reduce((sum, file) => sum + file.size, 0);
    this.upload = { ...withFilesDescribed(upload), tracks: upload.tracks?.map(withFilesDescribed) };
  }

  get received() {
    return this.#fileStates.reduce((sum, fileState) => sum + fileState.received, 0);
  }

  /** Goes on through lost connections until it is done, cancelled or refused. */
  async run(report) {
    while (!this.#abortController.signal.aborted) {
      try {
        return await this.#attempt(report);
      } catch (error) {
        if (!TRANSIENT_STATUSES.includes(error.status)) {
          this.#sent = false;
          throw error;
        }
        report("Connection lost. It will go on by itself.");
        await new Promise((resume) => setTimeout(resume, RETRY_MS));
      }
    }
  }

  async cancel() {
    this.#abortController.abort();
    // What cannot be removed now is cleared away later by the server.
    await Promise.allSettled(this.#fileStates.map(({ id }) => send("DELETE", `${this.url}/uploads/${id}`)));
  }

  async #attempt(report) {
    if (!this.#sent) {
      this.#fileStates = await this.#send("POST", "uploads", this.upload);
      const status = `${this.received ? "Resumed" : "Uploading"}. Keep this page open.`;
      for (const [index, file] of this.files.entries()) {
        await this.#sendFile(file, this.#fileStates[index], () => report(status));
      }
      this.#sent = true;
    }
    await this.#send("PUT", `arrivals/${this.#jobId}`, this.upload);
  }

  async #sendFile(file, fileState, report) {
    while (fileState.received < file.size) {
      report();
      const chunk = await readChunk(file, fileState.received);
      await this.#send("PUT", `uploads/${fileState.id}?offset=${fileState.received}`, chunk);
      fileState.received += chunk.byteLength;
    }
  }

  #send(method, path, body) {
    return send(method, `${this.url}/${path}`, body, this.#abortController.signal);
  }
}

function withFilesDescribed({ files, ...rest }) {
  return { ...rest, files: files.map(({ name, size, lastModified }) => ({ name, size, modified: lastModified })) };
}

/** Reading is a separate step, or a removed memory card would look like a lost connection. */
async function readChunk(file, offset) {
  try {
    return await file.slice(offset, offset + CHUNK_BYTES).arrayBuffer();
  } catch {
    throw new Error(`${file.name} can no longer be read. Check that it is still there, then choose it again.`);
  }
}
