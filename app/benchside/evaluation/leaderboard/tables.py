"""A board as the tables of a paper: the ranking and, for a grouping with many columns, turned tables."""

from collections.abc import Iterator, Sequence
from string import ascii_lowercase

from benchside.analysis.intervals import Estimate
from benchside.core.model_names import public_id
from benchside.core.wording import applicable
from benchside.evaluation.leaderboard import captions, layout
from benchside.evaluation.leaderboard.baselines import Baseline
from benchside.evaluation.leaderboard.service import Board, BoardRow
from benchside.formats.paper_tables import Cell, Stacked, Table

MODELS_PER_TABLE = 6
REFERENCE = "For reference"


def of_board(board: Board) -> Iterator[Table]:
    yield _ranking(board)
    if layout.is_turned(board):
        references = [each for each in board.baselines if each.cells]
        sections: dict[str, Sequence[BoardRow | Baseline]] = {**board.sections, REFERENCE: references}
        for title, rows in sections.items():
            for start in range(0, len(rows), MODELS_PER_TABLE):
                yield _turned(board, title, rows[start : start + MODELS_PER_TABLE])


def _ranking(board: Board) -> Table:
    columns, with_gaps = layout.ranking_columns(board), any(row.over_blind for row in board.rows)
    lines: list[list[Cell]] = []
    for title, rows in board.sections.items():
        lines.append([title])
        for row in rows:
            rank = f"{row.rank or '–'}{' ≈' if row.is_too_close_to_next else ''}"
            over_blind = [_gap(row.over_blind.gap) if row.over_blind else ""] * with_gaps
            scores = (_score(board, row, name) for name in columns)
            lines.append([rank, captions.name_with_notes(row), *scores, *over_blind])
    if board.baselines:
        lines.append([REFERENCE])
    for each in board.baselines:
        if each.cells:
            title = each.name + (f" ({each.detail})" if each.detail else "")
            lines.append(["", title, *(_score(board, each, name) for name in columns), *[""] * with_gaps])
    titles = (layout.heading(board, name).title for name in columns)
    headings = ["Rank", "Model", *titles, *["Gain over blind"] * with_gaps]
    note = f"{captions.method(board)} {captions.TOO_CLOSE}"
    alignment = "rl".ljust(len(headings), "r")
    return Table(captions.scope(board), headings, lines, note, alignment=alignment, wide=True)


def _turned(board: Board, section: str, rows: Sequence[BoardRow | Baseline]) -> Table:
    """A model's notes go in the caption, since a long heading would shrink the whole table."""
    headings = [board.filters.grouped_by.capitalize()]
    notes = applicable(captions.scope(board), "Brackets hold 95% intervals.", captions.grouping(board))
    for letter, row in zip(ascii_lowercase, rows, strict=False):
        if isinstance(row, Baseline):
            headings.append(row.name)
        elif own := captions.notes(row):
            headings.append(f"{public_id(row.key.model)} ({letter})")
            notes.append(f"({letter}) {own}.")
        else:
            headings.append(public_id(row.key.model))
    lines: list[list[Cell]] = [
        [layout.heading(board, name).title, *(_score(board, row, name) for row in rows)]
        for name in board.items.columns
    ]
    return Table(f"{section}, by {board.filters.grouped_by}.", headings, lines, " ".join(notes), wide=True)


def _score(board: Board, row: BoardRow | Baseline, column: str | None) -> Stacked | None:
    if (cell := row.cells.get(column)) is None:
        return None
    is_exact = isinstance(row, Baseline) and row.exact
    interval = "" if is_exact else f"[{cell.low:.1f}, {cell.high:.1f}] "
    figures = captions.figures(board, row, column) if isinstance(row, BoardRow) else []
    return Stacked(f"{cell.value:.1f}", ", ".join([f"{interval}n={cell.n}", *figures]))


def _gap(cell: Estimate) -> Stacked:
    parts = f"{cell.value:+.1f}", f"[{cell.low:+.1f}, {cell.high:+.1f}]"
    return Stacked(*(each.replace("-", "−") for each in parts))
