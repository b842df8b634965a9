// Carries a change over to a span that someone else has changed since. Each field is merged by itself.

import { formatPeriod } from "../time.js";

/** @import { Clash, Extent, Side, Span, SpanChange, SpanFields } from "./types.js" */

const MAX_QUOTE_LENGTH = 80;

/** @type {{ [Name in Exclude<keyof SpanFields, "deleted">]: (span: SpanFields) => string }} */
const DESCRIPTIONS = {
  labels: ({ labels }) => `labelled ${labels.join(" + ")}`,
  extent: ({ extent }) => `put on ${describeExtent(extent)}`,
  note: ({ note }) => (note ? `noted “${note}”` : "without a note"),
  reference: ({ reference: [start, end] }) => (end ? `about ${formatPeriod(start, end)}` : "not linked"),
};
const FIELDS = /** @type {(keyof typeof DESCRIPTIONS)[]} */ (Object.keys(DESCRIPTIONS));

/**
 * A change that says nothing of what was `seen` was made on the span as it is, unless it names another version.
 * @param {Span | undefined} span
 * @param {SpanChange} change
 * @param {Side} preferred
 * @returns {{ change?: SpanChange, clashes: Clash[] }}
 */
export function mergeSpan(span, { seen, version, ...change }, preferred) {
  if (!span) return { change: { ...change, version: seen?.version ?? null }, clashes: [] };
  if (change.suggestion_id) return mergeAcceptance(span, change, preferred);
  /** @type {Partial<Span>} */
  const base = seen ?? (version && version !== span.version ? { deleted: false } : span);
  const theirs = FIELDS.filter((name) => differ(name, base, span));
  const mine = FIELDS.filter((name) => name in change && differ(name, change, span));
  const both = mine.filter((name) => theirs.includes(name));
  const merged = { ...change, seen: span, version: span.version };
  const describe = (/** @type {typeof FIELDS} */ names, /** @type {Partial<SpanFields>} */ fields) =>
    names.map((name) => DESCRIPTIONS[name]({ ...span, ...fields })).join(", ");
  const before = `The span on ${describeExtent(span.extent)}:`;

  if (span.deleted && !base.deleted && !change.deleted && mine.length) {
    const clashes = [{ before, mine: describe(mine, change), theirs: "deleted" }];
    return { change: preferred === "mine" ? { ...merged, deleted: false } : undefined, clashes };
  }
  if (change.deleted && !span.deleted && theirs.length) {
    const clashes = [{ before, mine: "deleted", theirs: describe(theirs, span) }];
    return { change: preferred === "mine" ? merged : undefined, clashes };
  }
  if (preferred === "theirs") for (const name of both) delete merged[name];
  const clashes = both.length ? [{ before, mine: describe(both, change), theirs: describe(both, span) }] : [];
  const isLeftEmpty = both.length && !("deleted" in merged) && !FIELDS.some((name) => name in merged);
  return { change: isLeftEmpty ? undefined : merged, clashes };
}

/**
 * A suggestion has one span in a layer. Accepting brings it back if it is deleted, and otherwise comes second.
 * @param {Span} span
 * @param {SpanChange} change
 * @param {Side} preferred
 */
function mergeAcceptance(span, change, preferred) {
  const current = { seen: span, version: span.version };
  if (span.deleted) return { change: { ...change, ...current }, clashes: [] };
  const [mine, theirs] = [{ ...span, ...change }, span].map(DESCRIPTIONS.labels);
  const before = `The suggestion on ${describeExtent(span.extent)}:`;
  return {
    change: preferred === "mine" ? { id: span.id, labels: change.labels, ...current } : undefined,
    clashes: [{ before, mine, theirs, redundant: mine === theirs }],
  };
}

/**
 * Extents are compared by their times, which stay the same when a correction moves their words.
 * @param {keyof SpanFields} name
 * @param {Partial<SpanFields>} one
 * @param {Partial<SpanFields>} other
 */
function differ(name, one, other) {
  const signature = (/** @type {Partial<SpanFields>} */ span) =>
    JSON.stringify(name === "extent" ? [span.extent?.start, span.extent?.end] : span[name]);
  return signature(one) !== signature(other);
}

/** @param {Extent} extent */
function describeExtent({ quote, start, end }) {
  if (!quote) return formatPeriod(start, end);
  return `“${quote.length > MAX_QUOTE_LENGTH ? `${quote.slice(0, MAX_QUOTE_LENGTH)}…` : quote}”`;
}
