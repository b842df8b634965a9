"""A table's first column of figures as a bar chart, in an SVG file that needs nothing from outside.

The bars have one dark colour and their figures beside them, so the chart reads the same in grey.
"""

import re
import unicodedata
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from benchside.core.text import normalise
from benchside.formats.paper_tables import Table

# Lengths are in points, so the text is printed at its own size.
FONT_SIZE, ROW_HEIGHT, BAR_HEIGHT, LONGEST_BAR, GAP = 8, 14, 9, 110, 4
COLOUR = "#0f6f68"  # as in the leaderboard's chart

_NOT_IN_XML = re.compile("[\ufffe\uffff]")


def bars(table: Table) -> list[tuple[str, int, float]]:
    """Each row's name, its count, and that as a share of the largest."""
    counts = [(table.text(name), count) for name, count, *_ in table.rows if isinstance(count, int)]
    largest = max((count for _, count in counts), default=0)
    return [(name, count, count / largest if count else 0) for name, count in counts]


def as_svg(table: Table) -> str:
    rows = [(_plain(name), table.text(count), share) for name, count, share in bars(table)]
    left = 2 * GAP + max((_width(name) for name, _, _ in rows), default=0)
    width = left + LONGEST_BAR + 2 * GAP + max((_width(figure) for _, figure, _ in rows), default=0)
    bottom = GAP + ROW_HEIGHT * len(rows)
    height = bottom + ROW_HEIGHT
    size = {"width": f"{width}pt", "height": f"{height}pt", "viewBox": f"0 0 {width} {height}"}
    font = {"font-family": "Helvetica, Arial, sans-serif", "font-size": str(FONT_SIZE)}
    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "role": "img"} | size | font)
    _add(svg, "title", _plain(table.title))
    _add(svg, "rect", width=width, height=height, fill="white")
    for number, (name, figure, share) in enumerate(rows):
        top, length = GAP + ROW_HEIGHT * number + (ROW_HEIGHT - BAR_HEIGHT) / 2, round(share * LONGEST_BAR, 2)
        baseline = top + BAR_HEIGHT - 1.5
        _add(svg, "text", name, x=left - GAP, y=baseline, text_anchor="end")
        _add(svg, "rect", x=left, y=top, width=length, height=BAR_HEIGHT, fill=COLOUR)
        _add(svg, "text", figure, x=left + length + GAP, y=baseline)
    _add(svg, "line", x1=left, x2=left, y1=GAP, y2=bottom, stroke="black", stroke_width=0.5)
    unit = _plain(table.headings[1])
    _add(svg, "text", unit, x=left + LONGEST_BAR / 2, y=height - GAP, text_anchor="middle")
    indent(svg)
    return tostring(svg, encoding="unicode") + "\n"


def _add(svg: Element, tag: str, text: str = "", **attributes: object) -> None:
    named = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
    SubElement(svg, tag, named).text = text


def _plain(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", normalise(text))


def _width(text: str) -> int:
    """The reader's font is unknown, so this errs on the wide side."""

    def ems(character: str) -> float:
        if unicodedata.east_asian_width(character) in "WF" or character in "MWmw@%":
            return 1.3 if unicodedata.category(character) == "So" else 1
        return 0.32 if character in " ,.fijlt" else 0.78 if character.isupper() else 0.62

    return round(FONT_SIZE * sum(map(ems, text)))
