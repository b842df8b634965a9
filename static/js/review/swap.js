// Swapping a member of a contrast set. That changes the queue's rows, so it waits for the server.

import { get, newId, put } from "../api.js";
import { byId, setRowCount, toast } from "../ui.js";
import { ensureSaved } from "./bulk.js";
import { showDialog } from "./dialogs.js";
import { clipLabel } from "./periods.js";

/** @typedef {import("./review-page.js").ReviewPage} ReviewPage */
/** @typedef {{id: string, version: number, answer: string, act: string, quote: string, clip: number[]}} Offer */

const [desk, heading] = /** @type {HTMLElement[]} */ (["desk", "swap-title"].map(byId));

/**
 * @param {ReviewPage} page
 * @param {number} place
 */
export async function swapMember(page, place) {
  page.draft.commit();
  await ensureSaved(page);
  const { id, stamp, members } = page.card;
  /** @type {Offer[]} */
  const offers = await get(`/items/${id}/replacements?place=${place}`);
  if (page.id !== id || document.querySelector("dialog[open]")) return;
  if (!offers.length) {
    return toast(
      "No draft can take this place. It takes a waiting stage1 item of this recording, with a clip of its own.",
    );
  }
  showOffers(offers, members[place] ? `Swap clip ${place + 1} for` : `Choose clip ${place + 1}`);
  const incoming = offers[(await showDialog("swap"))?.choice];
  if (!incoming) return;
  const staying = members[place]?.id === id ? incoming.id : id;
  const changeId = newId();
  const change = { kind: "swap", stamp, place, incoming: incoming.id, incoming_version: incoming.version };
  await send(page, `/items/${id}/edits/${changeId}`, change, staying);
  page.pushUndo({ id: changeId, item: id, swap: true });
  toast(members[place] ? "Swapped. The old clip’s item has left the set." : "Added to the set.");
}

/**
 * @param {ReviewPage} page
 * @param {{id: string, item: string}} step
 */
export async function undoSwap(page, { id, item }) {
  await send(page, `/items/${item}/edits/${newId()}`, { kind: "undo", change_id: id }, item);
  toast("Undone.");
}

/**
 * @param {ReviewPage} page
 * @param {string} url
 * @param {object} change
 * @param {string} toOpen the item to open if the change is made
 */
async function send(page, url, change, toOpen) {
  let id = page.id;
  desk.inert = true;
  try {
    await put(url, change);
    id = toOpen;
  } finally {
    page.cards.clearCache();
    page.open(id);
    await page.loadQueue({ stay: true }).catch(() => {});
    desk.inert = false;
  }
}

/**
 * @param {Offer[]} offers
 * @param {string} title
 */
function showOffers(offers, title) {
  heading.textContent = title;
  const rows = setRowCount(byId("offers"), "offer", offers.length);
  for (const [index, { answer, act, quote, clip }] of offers.entries()) {
    const row = rows[index];
    row.value = index;
    row.querySelector("kbd").textContent = index < 9 ? index + 1 : "";
    row.querySelector("bdi").textContent = answer;
    row.querySelector("small").textContent = `${clipLabel(clip)} · ${act || quote}`;
  }
}
