"""The answers behind the scores: one row's, two rows' side by side, or what every model misses."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any, Literal

import numpy as np
from pydantic import Field
from sqlmodel import Session, col, select

from benchside.analysis.answers import read_answer_strictly
from benchside.analysis.items import CHOICE
from benchside.analysis.settings import Setting
from benchside.errors import NotFoundError
from benchside.evaluation.models import Judgement, Response, Run
from benchside.evaluation.naming import particulars
from benchside.leaderboard.models import ResultsFile
from benchside.leaderboard.packing import Mask
from benchside.leaderboard.papers import Mark
from benchside.leaderboard.scope import Filter
from benchside.leaderboard.service import Board, Row, Versus, versus
from benchside.questions.models import Item, Revision
from benchside.recordings.models import Recording

PAGE = 50
TABS = {
    "all": "All",
    "correct": "Correct",
    "wrong": "Wrong",
    "unparsed": "Unparsed",
    "failed": "Failed",
    "first": "First is better",
    "second": "Second is better",
    "same": "Alike",
}


class Wanted(Filter):
    """With no `row`, it is what every model misses that is wanted."""

    row: str = ""
    against: str = ""
    group: str = ""
    show: Literal["all", "correct", "wrong", "unparsed", "failed", "first", "second", "same"] = "all"
    page: int = Field(1, ge=1)


@dataclass(frozen=True)
class Line:
    recording: str
    item: Item
    revision: Revision
    marks: list[list[str]]  # for each row, one for each repeat
    run_ids: list[str]


@dataclass(frozen=True)
class Listing:
    rows: list[Row]
    tabs: dict[str, int]
    lines: list[Line]
    page: int
    pages: int
    versus: Versus | None  # over the items that both were asked


@dataclass(frozen=True)
class Reply:
    run: Run
    response: Response
    letter: str | None
    extra: dict[str, Any]
    judgement: Judgement | None

    @property
    def details(self) -> list[str]:
        return [Setting.parse(self.run.setting).title, *particulars(self.run)]


def missed_by_all(board: Board) -> Mask:
    """The items that two models or more got wrong, and that no row ever got right."""
    wrong: dict[str, Mask] = defaultdict(lambda: np.zeros(len(board.items), bool))
    missed = np.ones(len(board.items), bool)
    for row in board.rows:
        # A model that is right under one rotation is not right under all, but has not missed either.
        if not row.kind.circular:
            wrong[row.kind.model] |= (row.pool.marks == Mark.WRONG.value).any(axis=0)
            missed &= row.pool.scores == 0
    return np.asarray(missed & (np.sum(list(wrong.values()), axis=0) > 1))


def listing(db: Session, board: Board, wanted: Wanted) -> Listing:
    among: Mask = np.isin(np.arange(len(board.items)), board.items.columns.get(wanted.group or None, []))
    if wanted.row:
        rows = [board.row(each) for each in (wanted.row, wanted.against) if each]
        among &= np.all([row.pool.times_asked > 0 for row in rows], axis=0)
    else:
        rows, among = [row for row in board.rows if not row.kind.circular], among & missed_by_all(board)
    tabs = {"all": among} | {name: own & among for name, own in _tabs(rows if wanted.row else []).items()}
    places = np.flatnonzero(tabs.get(wanted.show, among))
    pages = max(ceil(len(places) / PAGE), 1)
    page = min(wanted.page, pages)
    compared = versus(rows[0], rows[1], board.items, among) if "same" in tabs and among.any() else None
    lines = _lines(db, board, rows, places[(page - 1) * PAGE : page * PAGE].tolist())
    return Listing(rows, {name: int(own.sum()) for name, own in tabs.items()}, lines, page, pages, compared)


def replies(
    db: Session, item: Item, revision_id: str, run_ids: Sequence[str], *, strict: bool
) -> list[Reply]:
    query = (
        select(Run, Response, ResultsFile.row_extra, Judgement)
        .join(Response, col(Response.run_id) == Run.id)
        .join(Revision, col(Response.revision_id) == Revision.id)
        .outerjoin(ResultsFile, col(ResultsFile.run_id) == Run.id)
        .outerjoin(Judgement, col(Judgement.response_id) == Response.id)
        .where(Revision.id == revision_id, Revision.item_id == item.id, col(Run.id).in_(run_ids))
    )
    found = []
    for run, response, extra, judgement in db.exec(query):
        letter = response.letter
        if strict and run.task == CHOICE:
            letter = read_answer_strictly(response.reply, response.choices)
        found.append(Reply(run, response, letter, (extra or {}).get(response.id, {}), judgement))
    if not found:
        raise NotFoundError("These answers are no longer there. Reload the page.")
    return sorted(found, key=lambda each: (run_ids.index(each.run.id), each.response.rotation))


def by_options(given: Sequence[Reply]) -> list[list[Reply]]:
    """Those that were shown the options in one order go together."""
    groups = defaultdict(list)
    for reply in given:
        groups[tuple(reply.response.choices.items())].append(reply)
    return list(groups.values())


def _tabs(rows: Sequence[Row]) -> dict[str, Mask]:
    match rows:
        case [row]:
            marks = (Mark.CORRECT, Mark.WRONG, Mark.UNPARSED, Mark.FAILED)
            return {each.name.lower(): np.asarray((row.pool.marks == each).any(axis=0)) for each in marks}
        case [first, second]:
            gaps = first.pool.scores - second.pool.scores
            return {"first": gaps > 0, "second": gaps < 0, "same": gaps == 0}
    return {}


def _lines(db: Session, board: Board, rows: Sequence[Row], places: Sequence[int]) -> list[Line]:
    ids = [board.items.revision_ids[place] for place in places]
    query = select(Recording.name, Item, Revision).select_from(Revision).join(Item).join(Recording)
    found = {each[2].id: each for each in db.exec(query.where(col(Revision.id).in_(ids)))}
    lines = []
    for place, revision_id in zip(places, ids, strict=True):
        given = [(row.pool, np.flatnonzero(row.pool.marks[:, place] != Mark.UNASKED)) for row in rows]
        marks = [[Mark(each).name.lower() for each in pool.marks[own, place]] for pool, own in given]
        runs = [pool.runs[each].id for pool, own in given for each in pool.sources[own, place]]
        lines.append(Line(*found[revision_id], marks, runs))
    return lines
