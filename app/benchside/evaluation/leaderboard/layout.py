"""What a board's columns are called, and how they are arranged when there are many."""

from math import ceil
from typing import NamedTuple

from benchside.analysis.items import STAGE_MEANINGS, STAGE_TITLES
from benchside.analysis.scoring import WHOLE_SETS
from benchside.evaluation.leaderboard.groupings import RECORDING
from benchside.evaluation.leaderboard.service import Board

MAX_COLUMNS = 8
PAGE_SIZE = 30
PART_OF_A_SET = "†"


class Heading(NamedTuple):
    title: str
    id: str = ""  # what files call the column, where that differs


class Page(NamedTuple):
    names: list[str]
    number: int
    last: int


def heading(board: Board, name: str | None, *, public: bool = True) -> Heading:
    if name is None:
        return Heading("Overall")
    if board.filters.by == RECORDING and not public:
        return Heading(board.recording_names[name], name)
    if board.filters.by:
        return Heading(f"{name} {PART_OF_A_SET}" if name in board.items.columns_with_part_of_a_set else name)
    stage, _, kind = name.partition(" ")
    if stage in STAGE_TITLES:
        return Heading(STAGE_TITLES[stage] + (f", {kind}" if kind else ""))
    return Heading(name.capitalize() if name == WHOLE_SETS else name)


def stages(board: Board) -> list[str]:
    """The method's stages that the board's items are of."""
    groups = set(board.items.groups)
    return [stage for stage in STAGE_MEANINGS if stage in groups]


def is_turned(board: Board) -> bool:
    """Whether the grouping has so many columns that they become the rows of a second table."""
    return bool(board.filters.by) and len(board.items.columns) > MAX_COLUMNS


def ranking_columns(board: Board) -> list[str | None]:
    return [None] if is_turned(board) else list(board.items.columns)


def turned_page(board: Board, number: int | None) -> Page:
    """Without a number it is all of the turned table, in the order of the names that exports use."""
    names = [name for name in board.items.columns if name]
    if number is None:
        return Page(names, 1, 1)
    if board.filters.by == RECORDING:
        names.sort(key=board.recording_names.__getitem__)
    last = ceil(len(names) / PAGE_SIZE)
    number = min(number, last)
    return Page(names[(number - 1) * PAGE_SIZE : number * PAGE_SIZE], number, last)
