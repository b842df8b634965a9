"""A project's items as the desk lists them. It reads bare columns, since there may be tens of thousands."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple
from zlib import crc32

import sqlalchemy
from pydantic import BaseModel, field_validator
from sqlalchemy import ColumnElement
from sqlmodel import Session, and_, col, select

from benchside.analysis.checks import CHECKS
from benchside.analysis.items import sorted_groups
from benchside.db.tables import (
    IS_CURRENT,
    Finding,
    HumanAnswer,
    Item,
    ItemState,
    Recording,
    ReviewStep,
    Revision,
    ScreeningTest,
)
from benchside.questions import staleness
from benchside.questions.findings import HARD_WEIGHT
from benchside.questions.review import votes
from benchside.questions.review.allocation import Allocation
from benchside.questions.review.steps import stamp
from benchside.questions.review.units import joint_stamp
from benchside.questions.service import IN_ORDER
from benchside.recordings import fields
from benchside.recordings.service import of_project as recordings_of
from benchside.tasks.registry import UNANSWERED_TASKS

STALE, MISSED = "stale", "missed"
FLAGS = {STALE: "Stale", MISSED: "Missed"} | {name: check.title for name, check in CHECKS.items()}
MAX_QUESTION_LENGTH = 120
_SERIOUSNESS = {STALE: (0, ""), MISSED: (1, "")} | {
    name: (2 if check.hard else 3 if name in (ScreeningTest.VIDEO, ScreeningTest.BLIND) else 4, name)
    for name, check in CHECKS.items()
}


class QueueFilter(BaseModel):
    """An empty field filters nothing out."""

    recording: str = ""
    field: str = ""
    stage: str = ""
    state: Literal["draft", "accepted", "rejected", "all", "voted", "split"] = "draft"
    check: str = ""
    distractors: Literal["", "contrast", "written"] = ""
    answer_first: bool = False

    @field_validator("check")
    @classmethod
    def _is_known(cls, name: str) -> str:
        if name and name not in FLAGS:
            raise ValueError(f"choose one of {', '.join(FLAGS)}")
        return name


class QueueEntry(NamedTuple):
    id: str
    stamp: str
    state: str
    question: str
    stage: str
    recording: str
    flags: list[str]


class QueueSet(NamedTuple):
    members: list[str]
    answers: list[str]  # in alphabetical order; they tell sets apart, which mostly share a question


@dataclass(frozen=True)
class ReviewQueue:
    entries: list[QueueEntry]  # a contrast set has one, under the id of one of its members
    states: Counter[str]  # each count is of items, ignores its own filter, and obeys the others
    flags: Counter[str]
    sets: dict[str, QueueSet]  # by the entry's id


def of_project(db: Session, project_id: str, filters: QueueFilter, reader_id: str = "") -> ReviewQueue:
    """The most doubtful items come first, and the rest follow their recordings.

    Where several reviewers vote, the reader's own share comes before the others'. They go through those from
    the far end, so that they meet a colleague once and do not follow in step.
    """
    allocation = Allocation.of(db, project_id, reader_id)
    queue, _ = of_items(db, scope_of(db, project_id, filters), filters, allocation)
    return queue


def scope_of(db: Session, project_id: str, filters: QueueFilter) -> ColumnElement[bool]:
    """The items that the filters of recording, field and stage leave."""
    scope = _scope(project_id, filters.recording, filters.stage)
    if filters.field:
        matching = fields.matching(recordings_of(db, project_id), filters.field)
        scope &= col(Item.recording_id).in_([each.id for each in matching])
    return scope


def of_items(
    db: Session, scope: ColumnElement[bool], filters: QueueFilter, allocation: Allocation
) -> tuple[ReviewQueue, int]:
    """The queue comes with the number of entries at its head that are the reader's own share."""
    # That an item fails a check, or ranks as if it did, hints at its answer: it may stand out by its length.
    flags, check = ({}, "") if filters.answer_first else (flags_of(db, scope), filters.check)
    steps = select(ReviewStep.item_id, ReviewStep.change_id).join(Item)
    steps = steps.where(scope, ReviewStep.version == Item.version)
    last_changes = dict(db.exec(steps.order_by(col(ReviewStep.number))).all())
    queue, ranks = ReviewQueue([], Counter(), Counter(), {}), {}
    reader_id, has_votes = allocation.reader_id, allocation.needed > 1
    tallies = votes.tallies(db, scope, allocation.needed) if has_votes else votes.of_items(db, (), 1)
    for place, members in _units(db, scope, filters):
        id_, version, state, stage, doubt, recording, question, set_id, _ = members[0]
        item_flags, item_stamp = flags.get(id_, []), stamp(version, last_changes.get(id_))
        first_id = id_
        if has_votes:
            state = tallies[id_].state_for(reader_id, state)
        if set_id:
            ids = sorted(each.id for each in members)
            # Whoever answers first gets one clip, which neither its key nor another person's clip decides.
            id_ = min(ids, key=lambda each: crc32(f"{each}{reader_id}".encode()))
            state = votes.joint_state_for(reader_id, ((tallies[each.id], each.state) for each in members))
            first_id, doubt = ids[0], max(each.doubt for each in members)
            item_stamp = joint_stamp(
                {each.id: stamp(each.version, last_changes.get(each.id)) for each in members}
            )
            item_flags = joint_flags(flags, ids)
        in_state, flagged = filters.state in (state, "all"), not check or check in item_flags
        queue.states[state] += flagged * len(members)
        if item_flags and in_state:
            queue.flags.update(item_flags * len(members))
        if in_state and flagged:
            excerpt = question[:MAX_QUESTION_LENGTH]
            queue.entries.append(QueueEntry(id_, item_stamp, state, excerpt, stage, recording, item_flags))
            rank = _rank(state, 0 if filters.answer_first else doubt, item_flags)
            turn = (
                allocation.turn(first_id, tallies[first_id]) if has_votes and filters.state == "draft" else 0
            )
            ranks[id_] = (turn, rank, -place) if turn else (0, -rank, place)
            if set_id:
                queue.sets[id_] = QueueSet(ids, sorted(each.answer[:MAX_QUESTION_LENGTH] for each in members))
    queue.entries.sort(key=lambda entry: ranks[entry.id])
    return queue, sum(not turn for turn, _, _ in ranks.values())


def _units(db: Session, scope: ColumnElement[bool], filters: QueueFilter) -> Iterator[tuple[int, list[Any]]]:
    """Give the rows of each item that is in no set and then of each set, with the first row's place."""
    columns: list[Any] = [Item.id, Item.version, Item.state, Item.group, Item.doubt, Recording.name]
    columns += [Revision.question, Revision.contrast_set, Revision.answer]
    query = (
        sqlalchemy.select(*columns).select_from(Item).join(Revision, IS_CURRENT).join(Recording).where(scope)
    )
    if filters.distractors:
        in_set = col(Revision.contrast_set).is_not(None)
        query = query.where(in_set if filters.distractors == "contrast" else ~in_set)
    # In the recording's order, an item's place would tell when its answer is.
    order = (col(Item.id),) if filters.answer_first else IN_ORDER
    rows = db.connection().execute(query.order_by(col(Recording.name), *order))
    sets: dict[tuple[str, str], tuple[int, list[Any]]] = {}
    for place, row in enumerate(rows):
        *_, recording, _, set_id, _ = row
        if set_id:
            sets.setdefault((recording, set_id), (place, []))[1].append(row)
        else:
            yield place, [row]
    yield from sets.values()


def _rank(state: str, doubt: int, flags: list[str]) -> int:
    """A guessable draft goes last, since it can be regrouped or written again only while it is untouched.

    `queue_parts._rank` is the same rule in SQL.
    """
    if state == ItemState.REJECTED:
        return -2
    if STALE in flags or MISSED in flags or ScreeningTest.VIDEO in flags:
        return doubt + HARD_WEIGHT
    return -1 if ScreeningTest.BLIND in flags else doubt


def joint_flags(flags: dict[str, list[str]], item_ids: Iterable[str]) -> list[str]:
    return sorted({name for id_ in item_ids for name in flags.get(id_, ())}, key=_SERIOUSNESS.__getitem__)


def flags_of(db: Session, scope: ColumnElement[bool]) -> dict[str, list[str]]:
    """Map item ids to their flags, the most serious first."""
    answered = select(Item.id).join(Revision, IS_CURRENT).join(HumanAnswer)
    missed = answered.where(scope, ~col(HumanAnswer.correct))
    findings = db.exec(select(Finding.item_id, Finding.check).join(Item).where(scope))
    flags = defaultdict(list)
    for id_, name in (
        *((id_, STALE) for id_ in staleness.among(db, scope)),
        *((id_, MISSED) for id_ in db.exec(missed.distinct())),
        *sorted(findings, key=lambda finding: _SERIOUSNESS[finding[1]]),
    ):
        flags[id_].append(name)
    return flags


def stages_of(db: Session, project_id: str) -> list[str]:
    return sorted_groups(set(db.exec(select(Item.group).where(_scope(project_id)).distinct())))


def has_sets(db: Session, project_id: str) -> bool:
    in_sets = select(Revision.item_id).where(col(Revision.contrast_set) > "")  # a range, so the index is used
    members = select(Item.id).join(Revision, IS_CURRENT).where(col(Revision.contrast_set).is_not(None))
    members = members.where(col(Item.id).in_(in_sets.correlate(None)))
    return db.exec(members.where(_scope(project_id)).limit(1)).first() is not None


def _scope(project_id: str, recording_id: str = "", stage: str = "") -> ColumnElement[bool]:
    recordings = select(Recording.id).where(Recording.project_id == project_id)
    if recording_id:
        recordings = recordings.where(Recording.id == recording_id)
    scope = col(Item.recording_id).in_(recordings.correlate(None)) & col(Item.task).not_in(UNANSWERED_TASKS)
    return and_(scope, Item.group == stage) if stage else scope
