// @ts-nocheck
import { endOf, rangeBetween, rangeOf, tokenAfter, tokenBefore } from "./text-ranges.js";
import { characters, words } from "./tokens.js";

/** Clicks in the transcript, and the handles that resize the chosen span. */
export function setUpPointer(transcript, labelling, suggestionControls, correctWord) {
  const { contents, player, selection } = labelling;
  const handles = ["from", "to"].map((bound) => {
    const handle = Object.assign(document.createElement("span"), { className: `handle ${bound}` });
    handle.addEventListener("mousedown", (event) => resize(event, bound));
    return [bound, handle];
  });
  let mouseDown;

  const isDrag = ({ clientX, clientY }) => Math.hypot(clientX - mouseDown?.clientX, clientY - mouseDown?.clientY) > 3;

  function onClick(event) {
    const line = transcript.lineAt(event.target);
    if (!line || isDrag(event) || event.detail > 1 || event.shiftKey) return;
    if (event.target.closest("textarea, .handle")) return;
    if (event.target.matches(".chip")) {
      const hasLabel = ({ extent, labels }) =>
        extent.range?.start_line_id === line.id && labels.includes(event.target.textContent);
      return labelling.open(labelling.nextOf(contents.spans.filter(hasLabel)));
    }
    const position = event.target.matches("p") && transcript.positionUnder(event);
    selection.clear();
    player.goTo(position || { line, offset: 0 });
    const here = position && player.word && rangeOf(tokenAfter(contents.lines, position, characters));
    const spans = here?.from.line === line ? labelling.spansContaining(here) : [];
    labelling.choose(labelling.nextOf(spans.reverse()));
    const isOnSuggestion = here?.from.line === line || event.target.matches("[data-suggested]");
    if (isOnSuggestion && !labelling.chosen && !labelling.pen && !labelling.markedTimes) {
      suggestionControls?.chooseAt(line, here);
    }
  }

  function resize(down, bound) {
    down.preventDefault();
    const span = labelling.chosen;
    const { from, to } = contents.textRangeOf(span.extent);
    const dragging = new AbortController();
    let textRange;
    const moved = (event) => {
      const position = transcript.positionUnder(event);
      if (!position) return;
      const tokenize = event.altKey ? characters : words;
      textRange =
        (bound === "from"
          ? rangeBetween(tokenAfter(contents.lines, position, tokenize), to)
          : rangeBetween(from, endOf(tokenBefore(contents.lines, position, tokenize)))) ?? textRange;
      if (textRange) selection.set(textRange);
    };
    const onRelease = () => {
      dragging.abort();
      transcript.element.classList.remove("resizing");
      selection.clear();
      labelling.moveTo(span, textRange);
    };
    transcript.element.classList.add("resizing");
    document.addEventListener("mousemove", moved, dragging);
    document.addEventListener("mouseup", onRelease, dragging);
  }

  function placeHandles() {
    const textRange = labelling.chosen && contents.textRangeOf(labelling.chosen.extent);
    for (const [bound, handle] of handles) {
      if (!textRange) {
        handle.remove();
        continue;
      }
      const [caret, row] = [new Range(), transcript.row(textRange[bound].line)];
      caret.setStart(...transcript.domPoint(textRange[bound]));
      const [box, origin] = [caret.getClientRects()[0], row.getBoundingClientRect()];
      if (!box) continue;
      handle.style.translate = `${box.left - origin.left}px ${box.top - origin.top}px`;
      if (handle.parentElement !== row) row.append(handle);
    }
  }

  transcript.element.addEventListener("mousedown", (event) => {
    mouseDown = event;
  });
  transcript.element.addEventListener("click", onClick);
  transcript.element.addEventListener("dblclick", (event) => {
    if (event.target.matches(".line p") && !labelling.pen && !isDrag(event)) correctWord();
  });
  labelling.addEventListener("change", placeHandles);
  transcript.addEventListener("view", placeHandles);
  new ResizeObserver(placeHandles).observe(transcript.element);
}
