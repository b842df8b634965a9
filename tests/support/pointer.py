"""Using the mouse on a transcript's text, as a person does."""

LETTER = """([line, offset]) => {
  const paragraph = document.querySelectorAll(".line p")[line];
  const range = new Range();
  range.setStart(paragraph.firstChild, offset);
  range.setEnd(paragraph.firstChild, offset + 1);
  const { x, y, height } = range.getBoundingClientRect();
  return [x + 1, y + height / 2].map(Math.round);
}"""
PAINTED = """(prefix) => [...CSS.highlights]
  .flatMap(([name, ranges]) => (name.startsWith(prefix) ? [...ranges] : []))
  .sort((a, b) => (a.startContainer === b.startContainer
    ? a.startOffset - b.startOffset
    : a.startContainer.compareDocumentPosition(b.startContainer) & 4 ? -1 : 1))
  .map((range) => range.startContainer.data.slice(range.startOffset, range.endOffset))"""


def letter(page, line, offset):
    """A whole pixel just inside a letter, whose offset counts UTF-16 units."""
    page.locator(".line p").nth(line).scroll_into_view_if_needed()  # and wait until it keeps still
    return page.evaluate(LETTER, [line, offset])


def drag(page, start, end):
    page.mouse.move(*letter(page, *start))
    page.mouse.down()
    page.mouse.move(*letter(page, *end), steps=4)
    page.mouse.up()


def painted(page, prefix):
    """The text under the highlights whose names begin so, in reading order."""
    return page.evaluate(PAINTED, prefix)
