import { get } from "../api.js";

const POLL_MS = 2000;

/**
 * Call `onChange` whenever a transcript gains lines or speakers, until it is finished. `version` is 0 while
 * lines are missing, and `until` falls back to 0 once the speakers are in.
 */
export async function followGrowth(url, shown, onChange) {
  let { version, until } = shown;
  while (!version || until) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    try {
      const now = await get(url);
      if (now.version !== version || now.until !== until) await onChange(now);
      ({ version, until } = now);
    } catch (error) {
      // A server that is out of reach may come back.
      if (error.status === undefined) throw error;
    }
  }
}
