"""A board's chart as an SVG file, with a panel for each column."""

from textwrap import wrap
from typing import NamedTuple

from benchside.core.templates import render_text
from benchside.core.wording import applicable
from benchside.evaluation.leaderboard import captions, layout, tables
from benchside.evaluation.leaderboard.baselines import Cells
from benchside.evaluation.leaderboard.service import Board

PANELS_ACROSS = 5
# SVG does not wrap text, so it is wrapped here, at these numbers of characters.
NAME_WIDTH, HEADING_WIDTH = 34, 20


class Line(NamedTuple):
    """One without cells is a heading."""

    name: list[str]
    top: int  # in lines of text
    cells: Cells | None
    chance: Cells | None
    is_ranked: bool


def as_svg(board: Board) -> str:
    columns = list(board.items.columns)
    across = len(columns) if len(columns) <= layout.MAX_COLUMNS else PANELS_ACROSS
    headings = {name: wrap(layout.heading(board, name).title, HEADING_WIDTH) for name in columns}
    has_chance = any(each.exact for each in board.baselines)
    sentences = applicable(
        captions.scope(board),
        "Bars are 95% intervals.",
        has_chance and "The dashed line is chance.",
        captions.grouping(board),
    )
    caption = wrap(" ".join(sentences), NAME_WIDTH + across * HEADING_WIDTH)
    return render_text(
        "leaderboard/chart.svg", headings=headings, across=across, lines=_lines(board), caption=caption
    )


def _lines(board: Board) -> list[Line]:
    lines: list[Line] = []

    def add(
        name: str, cells: Cells | None = None, chance: Cells | None = None, is_ranked: bool = False
    ) -> None:
        top = lines[-1].top + len(lines[-1].name) if lines else 0
        lines.append(Line(wrap(name, NAME_WIDTH), top, cells, chance, is_ranked))

    chances: list[Cells | None] = [each.cells for each in board.baselines if each.exact]
    chances = chances or [None]
    for title, rows in board.sections.items():
        add(title)
        for row in rows:
            add(
                captions.name_with_notes(row),
                row.cells,
                chances[-1 if row.key.circular else 0],
                bool(row.rank),
            )
    if references := [each for each in board.baselines if each.cells and not each.exact]:
        add(tables.REFERENCE)
    for each in references:
        add(each.name, each.cells, chances[0])
    return lines
