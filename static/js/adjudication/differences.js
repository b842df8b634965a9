// @ts-nocheck
// A claim is a span with, in an interview, its highlights. Claims with the same `signature` say the same thing.
// A span that was deleted after a ruling is a claim too, until that is ruled on, but it cannot be taken.

import { newId } from "../api.js";
import { reachesInto } from "../studio/stretches.js";

const LINE_STRIDE = 1e7; // more code points than a line can have

/**
 * What is still to be settled: the `agreements`, on which each of `names` who was given that time has the same claim,
 * and the `differences`, where the other claims overlap. Each is a group of annotators' `claims` and `agreed` ones.
 */
export function compareLayers(layers, names) {
  const theirs = claimsOf(layers, layers.annotatorSpans).filter(({ layer }) => names.includes(layer));
  const agreed = claimsOf(layers, layers.spans);
  const agreedBySignature = Map.groupBy(agreed, (claim) => claim.signature);
  const bySignature = Map.groupBy(theirs, (claim) => claim.signature);
  const byLayer = Map.groupBy(theirs, (claim) => claim.layer);
  // Someone who was not given that time may still have a span there, from before their stretch was narrowed.
  const hasNoSay = (name, claim) =>
    !wasGiven(layers, name, claim) && !byLayer.get(name)?.some((each) => overlap(each, claim));
  const unanimous = (claims) =>
    names.every((name) => claims.some((claim) => claim.layer === name) || hasNoSay(name, claims[0]));
  // An agreed span that no annotator has could be duplicated by taking a claim that overlaps it.
  const unclaimed = agreed.filter(({ signature }) => !bySignature.has(signature));
  const isUnobstructed = ([claim]) => !unclaimed.some((each) => overlap(each, claim));
  const agreements = [...bySignature.values()]
    .filter((claims) => unanimous(claims) && isUnobstructed(claims))
    .map((claims) => ({ claims, agreed: agreedBySignature.get(claims[0].signature) ?? [] }));
  const taken = new Set(agreements.map(({ claims }) => claims[0].signature));
  const disputed = [...theirs, ...agreed].filter((claim) => !taken.has(claim.signature));
  const deleted = layers.deletedSpans
    .filter((span) => names.includes(span.layer) && layers.awaitsRuling(span))
    .map((span) => claimOf(layers, span, []));
  const differences = groupOverlapping([...disputed, ...deleted]).map((all) => ({
    claims: all.filter((claim) => claim.layer),
    agreed: all.filter((claim) => !claim.layer),
  }));
  const isOpen = (group) => unsettledSpans(layers, group).length;
  return { agreements: agreements.filter(isOpen), differences: differences.filter(isOpen) };
}

/** Whether any of a claim lies in the time that an annotator was assigned. */
export function wasGiven(layers, name, { spans }) {
  const stretch = layers.stretches[name];
  return !stretch || reachesInto(stretch, spans[0].extent, layers);
}

/** The edit that leaves only `wanted` of this group in the agreed layer. Spans already there keep their items. */
export function settlementEdit(layers, group, wanted) {
  const standing = wanted.filter(({ spans }) => !spans[0].deleted);
  const missing = new Map(standing.map((claim) => [claim.signature, claim]));
  const unwanted = group.agreed.filter((claim) => !missing.delete(claim.signature));
  return {
    spans: [
      ...unwanted.flatMap(({ spans }) => spans.map(({ id }) => ({ id, deleted: true }))),
      ...[...missing.values()].flatMap((claim) => copyOf(layers, claim, group.claims)),
    ],
    rulings: unsettledSpans(layers, group).map(({ id, version }) => ({ span_id: id, version })),
  };
}

function overlap(one, other) {
  return one.spoken === other.spoken && one.from < other.to && other.from < one.to;
}

function unsettledSpans(layers, { claims, agreed }) {
  return [...claims, ...agreed].flatMap(({ spans }) => spans).filter((span) => layers.awaitsRuling(span));
}

function claimsOf(layers, spans) {
  const byPassage = Map.groupBy(spans, (span) => span.passage_id);
  return (byPassage.get(null) ?? []).map((span) => claimOf(layers, span, byPassage.get(span.id) ?? []));
}

function claimOf(layers, span, highlights) {
  const signatureOf = ({ labels, extent: { range, start, end, quote }, reference }) =>
    JSON.stringify([labels.toSorted(), range ? boundsOf(layers, range) : [start, end, quote], reference]);
  const { range, start, end } = span.extent;
  const [from, to] = (range && boundsOf(layers, range)) ?? [start, end];
  const signature = signatureOf(span) + highlights.map(signatureOf).sort();
  return { spans: [span, ...highlights], layer: span.layer, signature, spoken: Boolean(range), from, to };
}

function boundsOf(layers, range) {
  const { from, to } = layers.textRangeOf({ range }) ?? {};
  return from && [from, to].map(({ line, offset }) => line.index * LINE_STRIDE + offset);
}

/** Claims on words overlap by their words, and the others by their times. */
function groupOverlapping(claims) {
  const groups = [];
  let groupEnd;
  for (const claim of claims.toSorted((a, b) => a.spoken - b.spoken || a.from - b.from)) {
    const joins = groups.at(-1)?.[0].spoken === claim.spoken && claim.from < groupEnd;
    if (joins) groups.at(-1).push(claim);
    else groups.push([claim]);
    groupEnd = joins ? Math.max(groupEnd, claim.to) : claim.to;
  }
  return groups.sort((a, b) => a[0].spans[0].extent.start - b[0].spans[0].extent.start);
}

/** The copy names the spans that it repeats, so that it remembers whether any began as a suggestion. */
function copyOf(layers, { spans, signature }, claims) {
  const passage = newId();
  const alike = claims.filter((claim) => claim.signature === signature && !claim.spans[0].deleted);
  return spans.map(({ labels, extent, note, reference }, index) => ({
    id: index ? newId() : passage,
    passage_id: index ? passage : null,
    copy_of: index ? [] : alike.map((claim) => claim.spans[0].id),
    extent: layers.matchesQuote(extent) ? extent : { ...extent, range: null },
    ...{ labels, note, reference },
  }));
}
