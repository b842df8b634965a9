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
from benchside.analysis.items import CHOICE_TASK
from benchside.core.errors import NotFoundError
from benchside.core.grouping import grouped
from benchside.db.tables import Item, Judgement, ModelResponse, Recording, ResultsFile, Revision, Run
from benchside.evaluation.answers import details_of
from benchside.evaluation.leaderboard.revision_index import Mask
from benchside.evaluation.leaderboard.run_scores import Mark
from benchside.evaluation.leaderboard.scope import NO_SET, BoardFilter
from benchside.evaluation.leaderboard.service import Board, BoardRow, Comparison, compare
from benchside.formats.conditions import BLIND, Condition

PAGE_SIZE = 50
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


class AnswerFilter(BoardFilter):
    """With no `row`, the items that every model misses are listed."""

    row: str = ""
    against: str = ""
    group: str = ""
    show: Literal["all", "correct", "wrong", "unparsed", "failed", "first", "second", "same"] = "all"
    page: int = Field(1, ge=1)


@dataclass(frozen=True)
class AnswerLine:
    recording: str
    item: Item
    revision: Revision
    marks: list[list[str]]  # for each row, one for each repeat
    run_ids: list[str]


@dataclass(frozen=True)
class AnswerList:
    rows: list[BoardRow]
    tabs: dict[str, int]
    lines: list[AnswerLine]
    page: int
    pages: int
    comparison: Comparison | None  # over the items that both were asked


@dataclass(frozen=True)
class ShownReply:
    run: Run
    response: ModelResponse
    letter: str | None
    extra: dict[str, Any]
    judgement: Judgement | None

    @property
    def details(self) -> list[str]:
        return [Condition.parse(self.run.setting).title, *details_of(self.run)]


def missed_by_all(board: Board) -> Mask:
    """Mark the items that two models or more got wrong, and that no row ever got right."""
    wrong: dict[str, Mask] = defaultdict(lambda: np.zeros(len(board.items), bool))
    missed = np.ones(len(board.items), bool)
    for row in board.rows:
        # A model that is right under one rotation is not right under all, but has not missed either.
        if not row.key.circular:
            # Blind, two in three of a contrast set are missed whatever its keys are.
            is_evidence = (board.items.sets == NO_SET) | (row.key.setting != str(BLIND))
            wrong[row.key.model] |= (row.pool.marks == Mark.WRONG.value).any(axis=0) & is_evidence
            missed &= row.pool.scores == 0
    return np.asarray(missed & (np.sum(list(wrong.values()), axis=0) > 1))


def listing(db: Session, board: Board, wanted: AnswerFilter) -> AnswerList:
    selected: Mask = np.isin(np.arange(len(board.items)), board.items.columns.get(wanted.group or None, []))
    if wanted.row:
        rows = [board.row(each) for each in (wanted.row, wanted.against) if each]
        selected &= np.all([row.pool.times_asked > 0 for row in rows], axis=0)
    else:
        rows, selected = [row for row in board.rows if not row.key.circular], selected & missed_by_all(board)
    masks = _tabs(rows) if wanted.row else {}
    tabs = {"all": selected} | {name: mask & selected for name, mask in masks.items()}
    indexes = np.flatnonzero(tabs.get(wanted.show, selected))
    pages = max(ceil(len(indexes) / PAGE_SIZE), 1)
    page = min(wanted.page, pages)
    compared = compare(rows[0], rows[1], board.items, selected) if "same" in tabs and selected.any() else None
    lines = _lines(db, board, rows, indexes[(page - 1) * PAGE_SIZE : page * PAGE_SIZE].tolist())
    counts = {name: int(mask.sum()) for name, mask in tabs.items()}
    return AnswerList(rows, counts, lines, page, pages, compared)


def replies(
    db: Session, item: Item, revision_id: str, run_ids: Sequence[str], *, strict: bool
) -> list[ShownReply]:
    query = (
        select(Run, ModelResponse, ResultsFile.row_extra, Judgement)
        .join(ModelResponse, col(ModelResponse.run_id) == Run.id)
        .join(Revision, col(ModelResponse.revision_id) == Revision.id)
        .outerjoin(ResultsFile, col(ResultsFile.run_id) == Run.id)
        .outerjoin(Judgement, col(Judgement.response_id) == ModelResponse.id)
        .where(Revision.id == revision_id, Revision.item_id == item.id, col(Run.id).in_(run_ids))
    )
    found = []
    for run, response, extra, judgement in db.exec(query):
        letter = response.letter
        if strict and run.task == CHOICE_TASK:
            letter = read_answer_strictly(response.reply, response.choices)
        found.append(ShownReply(run, response, letter, (extra or {}).get(response.id, {}), judgement))
    if not found:
        raise NotFoundError("These answers are no longer there. Reload the page.")
    return sorted(found, key=lambda each: (run_ids.index(each.run.id), each.response.rotation))


def by_options(given: Sequence[ShownReply]) -> list[list[ShownReply]]:
    """Group the replies that were shown the options in the same order."""
    return list(grouped(given, lambda reply: tuple(reply.response.choices.items())).values())


def _tabs(rows: Sequence[BoardRow]) -> dict[str, Mask]:
    match rows:
        case [row]:
            marks = (Mark.CORRECT, Mark.WRONG, Mark.UNPARSED, Mark.FAILED)
            return {each.name.lower(): np.asarray((row.pool.marks == each).any(axis=0)) for each in marks}
        case [first, second]:
            gaps = first.pool.scores - second.pool.scores
            return {"first": gaps > 0, "second": gaps < 0, "same": gaps == 0}
    return {}


def _lines(db: Session, board: Board, rows: Sequence[BoardRow], indexes: Sequence[int]) -> list[AnswerLine]:
    ids = [board.items.revision_ids[index] for index in indexes]
    query = select(Recording.name, Item, Revision).select_from(Revision).join(Item).join(Recording)
    found = {each[2].id: each for each in db.exec(query.where(col(Revision.id).in_(ids)))}
    lines = []
    for index, revision_id in zip(indexes, ids, strict=True):
        asked = [(row.pool, np.flatnonzero(row.pool.marks[:, index] != Mark.UNASKED)) for row in rows]
        marks = [[Mark(each).name.lower() for each in pool.marks[repeats, index]] for pool, repeats in asked]
        runs = [pool.runs[each].id for pool, repeats in asked for each in pool.sources[repeats, index]]
        lines.append(AnswerLine(*found[revision_id], marks, runs))
    return lines
