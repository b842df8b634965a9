// How changes to one row add up, and where they differ from what somebody else has saved. The server merges alike.

/** @typedef {{start: number, end: number, conflicts: string[], [field: string]: any}} Row */
/** @typedef {{id: string, before: Row | null, after: Row | null}} Change */

const SINGLE_VALUES = ["start", "end", "subject", "text", "detail"];

/** @type {(a: Row, b: Row, names?: string[]) => string[]} */
const differing = (a, b, names = SINGLE_VALUES) =>
  names.filter((name) => JSON.stringify(a[name] || null) !== JSON.stringify(b[name] || null));

/** @type {(row: Row, names: string[]) => Partial<Row>} */
const pick = (row, names) => Object.fromEntries(names.map((name) => [name, row[name]]));

/** @type {(before: Row, after: Row) => string[]} */
const ownFields = (before, after) => differing(before, after, [...SINGLE_VALUES, "extra"]);

/**
 * The same change, made to the row as it is `now`. Whatever it did not touch stays as the other author left it.
 * @type {(change: Change, now?: Row | null) => Change}
 */
export function rebase({ id, before, after }, now = null) {
  if (!before || !after || !now) return { id, before: now, after };
  const conflicts = [...new Set([...after.conflicts, ...now.conflicts])].filter(
    (each) => !before.conflicts.includes(each) || (after.conflicts.includes(each) && now.conflicts.includes(each)),
  );
  const merged = { ...now, ...pick(after, ownFields(before, after)), conflicts };
  const times = merged.start < merged.end ? {} : pick(after, ["start", "end"]);
  // An Undo hands the row back to the next draft only if nobody else's work is in it.
  const edited = after.edited || (now.edited && differing(merged, after, [...SINGLE_VALUES, "conflicts"]).length > 0);
  return { id, before: now, after: { ...merged, ...times, edited } };
}

/**
 * One change for each row, with all that these changes did to it and nothing that others did in between.
 * @type {(changes: Change[]) => Change[]}
 */
export function combine(changes) {
  return [...Map.groupBy(changes, ({ id }) => id).values()].map((ofRow) => ofRow.reduce(followedBy));
}

/** @type {(first: Change, second: Change) => Change} */
function followedBy(first, second) {
  if (!first.before || !first.after || !second.before || !second.after) return { ...first, after: second.after };
  const touched = ownFields(first.before, first.after);
  const untouched = SINGLE_VALUES.filter((name) => !touched.includes(name));
  const before = { ...first.before, ...pick(second.before, untouched) };
  const after = { ...first.after, ...pick(second.before, untouched) };
  return { ...rebase(second, after), before };
}

/** @type {(change: Change) => boolean} */
export function changesNothing({ before, after }) {
  return before && after
    ? !differing(before, after, [...SINGLE_VALUES, "extra", "conflicts"]).length
    : before === after;
}

/**
 * What making `change` would overwrite of another author's work: fields of the row, or "row" for the whole of it.
 * @type {(change: Change, now?: Row | null) => string[]}
 */
export function clashes(change, now = null) {
  const { before, after } = change;
  if (before && after && now) {
    const theirs = differing(before, now);
    return differing(now, rebase(change, now).after ?? now).filter((name) => theirs.includes(name));
  }
  const expected = before ?? after;
  const isClash = now && expected ? differing(expected, now).length : before && after;
  return isClash ? ["row"] : [];
}
