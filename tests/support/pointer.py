"""Using the mouse on a transcript's text, as a person does."""

LETTER = """([line, offset]) => {
  const paragraph = document.querySelectorAll(".line p")[line];
  paragraph.scrollIntoView({ block: "nearest" });
  const range = new Range();
  range.setStart(paragraph.firstChild, offset);
  range.setEnd(paragraph.firstChild, offset + 1);
  const { x, y, width, height } = range.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}"""


def letter(page, line, offset):
    """The middle of a letter, whose offset counts UTF-16 units."""
    page.locator(".line p").nth(line).wait_for()
    return page.evaluate(LETTER, [line, offset])


def drag(page, start, end):
    page.mouse.move(*letter(page, *start))
    page.mouse.down()
    page.mouse.move(*letter(page, *end), steps=4)
    page.mouse.up()


def painted(page, highlight):
    return page.evaluate(
        "name => [...CSS.highlights.get(name)].map(r => r.startContainer.data.slice(r.startOffset, r.endOffset))",
        highlight,
    )
