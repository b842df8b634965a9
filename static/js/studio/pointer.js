import { characters, words } from "./pieces.js";
import { between, endOf, over, pieceAfter, pieceBefore } from "./stretches.js";

/** Clicks in the transcript, and the handles that resize the chosen span. */
export function followPointer(transcript, labelling) {
  const { contents, player, selection } = labelling;
  const handles = ["from", "to"].map((bound) => {
    const handle = Object.assign(document.createElement("span"), { className: `handle ${bound}` });
    handle.addEventListener("mousedown", (event) => resize(event, bound));
    return [bound, handle];
  });
  let pressedAt;

  function clicked(event) {
    const line = transcript.lineAt(event.target);
    const moved = Math.hypot(event.clientX - pressedAt?.clientX, event.clientY - pressedAt?.clientY) > 3;
    if (!line || moved || event.detail > 1 || event.shiftKey || event.target.closest("textarea, .handle")) return;
    if (event.target.matches(".chip")) {
      const named = ({ extent, labels }) =>
        extent.range?.start_line_id === line.id && labels.includes(event.target.textContent);
      return labelling.open(labelling.nextOf(contents.spans.filter(named)));
    }
    const place = event.target.matches("p") && transcript.placeUnder(event);
    selection.clear();
    player.goTo(place || { line, offset: 0 });
    const here = place && player.word && over(pieceAfter(contents.lines, place, characters));
    labelling.choose(here?.from.line === line ? labelling.nextOf(labelling.spansOver(here).reverse()) : undefined);
  }

  function resize(down, bound) {
    down.preventDefault();
    const span = labelling.chosen;
    const { from, to } = contents.stretchOf(span.extent);
    const dragging = new AbortController();
    let stretch;
    const moved = (event) => {
      const place = transcript.placeUnder(event);
      if (!place) return;
      const cutter = event.altKey ? characters : words;
      stretch =
        (bound === "from"
          ? between(pieceAfter(contents.lines, place, cutter), to)
          : between(from, endOf(pieceBefore(contents.lines, place, cutter)))) ?? stretch;
      if (stretch) selection.set(stretch);
    };
    const released = () => {
      dragging.abort();
      transcript.element.classList.remove("resizing");
      selection.clear();
      labelling.moveTo(span, stretch);
    };
    transcript.element.classList.add("resizing");
    document.addEventListener("mousemove", moved, dragging);
    document.addEventListener("mouseup", released, dragging);
  }

  function placeHandles() {
    const stretch = labelling.chosen && contents.stretchOf(labelling.chosen.extent);
    for (const [bound, handle] of handles) {
      if (!stretch) {
        handle.remove();
        continue;
      }
      const [caret, row] = [new Range(), transcript.row(stretch[bound].line)];
      caret.setStart(...transcript.point(stretch[bound]));
      const [box, origin] = [caret.getClientRects()[0], row.getBoundingClientRect()];
      if (!box) continue;
      handle.style.translate = `${box.left - origin.left}px ${box.top - origin.top}px`;
      if (handle.parentElement !== row) row.append(handle);
    }
  }

  transcript.element.addEventListener("mousedown", (event) => {
    pressedAt = event;
  });
  transcript.element.addEventListener("click", clicked);
  labelling.addEventListener("change", placeHandles);
  transcript.addEventListener("view", placeHandles);
  new ResizeObserver(placeHandles).observe(transcript.element);
}
