// @ts-nocheck
import { Tracks } from "../tracks/tracks.js";
import { afterPaint } from "../ui.js";

/** Shows the spans on the strip, a row for each label, under any `otherRows()`. Returns its key bindings. */
export function setUpStrip(element, labelling, otherRows = () => []) {
  const { contents, player, scheme } = labelling;
  const tracks = new Tracks(element, {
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
    tracks.setRows([...otherRows(), ...shown.map((name) => ({ name, hue: scheme.hue(name), bars: bars.get(name) }))]);
  }

  function showChosen() {
    tracks.choose(labelling.chosen?.id);
    tracks.setInPoint(labelling.markedTimes?.start);
  }

  contents.addEventListener("lines", () => tracks.setLines(contents.lines));
  contents.addEventListener("spans", afterPaint(showSpans));
  player.addEventListener("time", () => tracks.setTime(player.time));
  labelling.addEventListener("change", afterPaint(showChosen));
  return { "+": () => tracks.zoom(2), "=": () => tracks.zoom(2), "-": () => tracks.zoom(0.5) };
}
