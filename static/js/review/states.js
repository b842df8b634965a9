// An item's state as one reviewer has it. Where several vote, a draft may not need this reviewer's vote.

export const HAS_VOTES = document.querySelector("#desk[data-votes]") !== null;

/** @type {Record<string, string>} */
export const STATE_NAMES = {
  draft: "waiting",
  ...(HAS_VOTES && { voted: "voted", split: "split" }),
  accepted: "accepted",
  rejected: "rejected",
};

/**
 * Whether accepting or rejecting ends a disagreement. An edit that is not saved yet has already ended it.
 * @param {{settles?: boolean, state: string}} card
 */
export const isSettling = (card) => Boolean(card.settles) && card.state !== "draft";
