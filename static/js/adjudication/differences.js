// A claim is a span with, in an interview, its highlights. Claims with one `gist` say the same thing.

import { newId } from "../api.js";

const LINE = 1e7; // more code points than a line can have

/**
 * What is still to be settled: the `agreements`, on which every one of `names` has the same claim, and the
 * `differences`, where the other claims overlap. Each has those `claims`, and the `agreed` ones in its place.
 */
export function survey(layers, names) {
  const theirs = claimsOf(layers, layers.layered).filter(({ layer }) => names.includes(layer));
  const agreed = claimsOf(layers, layers.spans);
  const twins = Map.groupBy(agreed, (claim) => claim.gist);
  const byGist = Map.groupBy(theirs, (claim) => claim.gist);
  const unanimous = (claims) => names.every((name) => claims.some((claim) => claim.layer === name));
  // Where the agreed layer says something that nobody does, taking a claim beside it could double a span.
  const unclaimed = agreed.filter(({ gist }) => !byGist.has(gist));
  const clear = ([{ spoken, from, to }]) =>
    !unclaimed.some((each) => each.spoken === spoken && each.from < to && from < each.to);
  const agreements = [...byGist.values()]
    .filter((claims) => unanimous(claims) && clear(claims))
    .map((claims) => ({ claims, agreed: twins.get(claims[0].gist) ?? [] }));
  const taken = new Set(agreements.map(({ claims }) => claims[0].gist));
  const differences = overlapping([...theirs, ...agreed].filter((claim) => !taken.has(claim.gist))).map((all) => ({
    claims: all.filter((claim) => claim.layer),
    agreed: all.filter((claim) => !claim.layer),
  }));
  const open = (place) => awaiting(layers, place).length;
  return { agreements: agreements.filter(open), differences: differences.filter(open) };
}

/** The edit that leaves the agreed layer with `wanted` in this place. Spans that it has keep their items. */
export function settling(layers, place, wanted) {
  const missing = new Map(wanted.map((claim) => [claim.gist, claim]));
  const unwanted = place.agreed.filter((claim) => !missing.delete(claim.gist));
  return {
    spans: [
      ...unwanted.flatMap(({ spans }) => spans.map(({ id }) => ({ id, deleted: true }))),
      ...[...missing.values()].flatMap((claim) => copyOf(layers, claim)),
    ],
    rulings: awaiting(layers, place).map(({ id, version }) => ({ span_id: id, version })),
  };
}

function awaiting(layers, { claims, agreed }) {
  return [...claims, ...agreed].flatMap(({ spans }) => spans).filter((span) => layers.awaitsRuling(span));
}

function claimsOf(layers, spans) {
  const within = Map.groupBy(spans, (span) => span.passage_id);
  const gistOf = ({ labels, extent: { range, start, end, quote }, reference }) =>
    JSON.stringify([labels.toSorted(), range ? boundsOf(layers, range) : [start, end, quote], reference]);
  return (within.get(null) ?? []).map((span) => {
    const highlights = within.get(span.id) ?? [];
    const { range, start, end } = span.extent;
    const [from, to] = (range && boundsOf(layers, range)) ?? [start, end];
    const gist = gistOf(span) + highlights.map(gistOf).sort();
    return { spans: [span, ...highlights], layer: span.layer, gist, spoken: Boolean(range), from, to };
  });
}

function boundsOf(layers, range) {
  const { from, to } = layers.stretchOf({ range }) ?? {};
  return from && [from, to].map(({ line, offset }) => line.index * LINE + offset);
}

/** Claims on words overlap by their words, and the others by their times. */
function overlapping(claims) {
  const groups = [];
  let reach;
  for (const claim of claims.toSorted((a, b) => a.spoken - b.spoken || a.from - b.from)) {
    const joins = groups.at(-1)?.[0].spoken === claim.spoken && claim.from < reach;
    if (joins) groups.at(-1).push(claim);
    else groups.push([claim]);
    reach = joins ? Math.max(reach, claim.to) : claim.to;
  }
  return groups.sort((a, b) => a[0].spans[0].extent.start - b[0].spans[0].extent.start);
}

function copyOf(layers, { spans }) {
  const passage = newId();
  return spans.map(({ labels, extent, note, reference }, index) => ({
    id: index ? newId() : passage,
    passage_id: index ? passage : null,
    extent: layers.holds(extent) ? extent : { ...extent, range: null },
    ...{ labels, note, reference },
  }));
}
