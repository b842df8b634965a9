// @ts-nocheck
import { Strip } from "../strip/strip.js";
import { afterPaint } from "../ui.js";

/** Shows the spans on the strip, a row for each label, under any `otherRows()`. Returns its key bindings. */
export function setUpStrip(element, labelling, { exclusions, stretch }, otherRows = () => []) {
  const { contents, player, scheme } = labelling;
  const strip = new Strip(element, {
    onSeek: (time) => player.seek(time),
    onChoose: (id) => labelling.open(contents.span(id)),
    onDraw: (label, start, end) => labelling.draw(label, start, end),
    onResize: (id, start, end) => labelling.retime(contents.span(id), start, end),
  });

  function showSpans() {
    const bars = new Map(scheme.names.map((name) => [name, []]));
    for (const { id, labels, extent } of contents.spans) {
      for (const label of labels)
        bars.get(label)?.push({ id, start: extent.start, end: extent.end, text: extent.quote });
    }
    const shown = scheme.names.filter((name) => scheme.active.includes(name) || bars.get(name).length);
    strip.setRows([...otherRows(), ...shown.map((name) => ({ name, hue: scheme.hue(name), bars: bars.get(name) }))]);
  }

  function showChosen() {
    strip.choose(labelling.chosen?.id);
    strip.setInPoint(labelling.markedTimes?.start);
  }

  contents.addEventListener("lines", () => strip.setLines(contents.lines));
  contents.addEventListener("spans", afterPaint(showSpans));
  exclusions.addEventListener("change", () => strip.setExcluded(exclusions.stretches));
  stretch.addEventListener("change", () => strip.setStretch(stretch.bounds));
  stretch.addEventListener("visit", () => strip.reveal(...stretch.bounds));
  strip.setStretch(stretch.bounds);
  player.addEventListener("time", () => strip.setTime(player.time));
  labelling.addEventListener("change", afterPaint(showChosen));
  return { "+": () => strip.zoom(2), "=": () => strip.zoom(2), "-": () => strip.zoom(0.5) };
}
