"""The queue in the parts that the desk asks for, so that a long one opens without being read whole."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

import sqlalchemy
from sqlalchemy import ColumnElement, case, func
from sqlmodel import Session, and_, col, or_, select

from benchside.db.tables import (
    IS_CURRENT,
    Finding,
    HumanAnswer,
    Item,
    ItemState,
    Recording,
    Revision,
    ScreeningTest,
)
from benchside.questions import staleness
from benchside.questions.findings import HARD_WEIGHT
from benchside.questions.review import queue, votes
from benchside.questions.review.allocation import Allocation
from benchside.questions.review.queue import MISSED, STALE, QueueEntry, QueueFilter, QueueSet

PART_SIZE = 50


@dataclass(frozen=True)
class QueuePart:
    entries: list[QueueEntry]
    sets: dict[str, QueueSet]


class OutlineEntry(NamedTuple):
    id: str
    stamp: str
    state: str
    recording: int  # the same number for all the entries of one recording


@dataclass(frozen=True)
class QueueOutline:
    """What the desk must fix when it loads: the order, the counts and each entry's stamp, without text."""

    entries: list[OutlineEntry]
    members: dict[str, list[str]]  # of each set, by the entry's id
    states: Counter[str]
    flags: Counter[str]


def first(db: Session, project_id: str, filters: QueueFilter, reader_id: str) -> QueuePart:
    """The first `PART_SIZE` entries of `queue.of_project`."""
    scope, allocation = queue.scope_of(db, project_id, filters), Allocation.of(db, project_id, reader_id)
    # The database orders sets that tie a little differently, so it is asked for more than are needed.
    limit = 2 * PART_SIZE * max(1, len(allocation.reviewer_ids))
    item_ids = db.scalars(_in_order(scope, filters, allocation).limit(limit)).all()
    found, own_share = _with_their_sets(db, scope, item_ids, filters, allocation)
    if own_share < PART_SIZE and len(item_ids) == limit:
        found = queue.of_project(db, project_id, filters, reader_id)
    entries = found.entries[:PART_SIZE]
    return QueuePart(entries, {each.id: found.sets[each.id] for each in entries if each.id in found.sets})


def outline(db: Session, project_id: str, filters: QueueFilter, reader_id: str) -> QueueOutline:
    whole, numbers = queue.of_project(db, project_id, filters, reader_id), dict[str, int]()
    entries = [
        OutlineEntry(each.id, each.stamp, each.state, numbers.setdefault(each.recording, len(numbers)))
        for each in whole.entries
    ]
    members = {id_: each.members for id_, each in whole.sets.items()}
    return QueueOutline(entries, members, whole.states, whole.flags)


def of_ids(
    db: Session, project_id: str, item_ids: Collection[str], reader_id: str, *, answer_first: bool
) -> QueuePart:
    """The entries of these items as they are now, in whatever state."""
    filters = QueueFilter(state="all", answer_first=answer_first)
    scope, allocation = queue.scope_of(db, project_id, filters), Allocation.of(db, project_id, reader_id)
    found, _ = _with_their_sets(db, scope, item_ids, filters, allocation)
    return QueuePart(found.entries, found.sets)


def _with_their_sets(
    db: Session,
    scope: ColumnElement[bool],
    item_ids: Collection[str],
    filters: QueueFilter,
    allocation: Allocation,
) -> tuple[queue.ReviewQueue, int]:
    # As a column, the scope cannot lead SQLite to search the whole project for a few ids.
    current = select(Item.id, Item.recording_id, Revision.contrast_set, scope).join(Revision, IS_CURRENT)

    def members(condition: ColumnElement[bool]) -> dict[str, tuple[str, str | None]]:
        rows = db.exec(current.where(condition))
        return {id_: (recording_id, set_id) for id_, recording_id, set_id, in_scope in rows if in_scope}

    chosen = members(col(Item.id).in_(item_ids))
    if sets := {key for key in chosen.values() if key[1]}:
        others = members(col(Revision.contrast_set).in_({set_id for _, set_id in sets}))
        chosen |= {id_: key for id_, key in others.items() if key in sets}
    return queue.of_items(db, col(Item.id).in_(chosen), filters, allocation)


def _in_order(
    scope: ColumnElement[bool], filters: QueueFilter, allocation: Allocation
) -> sqlalchemy.Select[Any]:
    """Select one member's id from each entry, which is a group of rows: one for each member and flag."""
    in_set, least_id = col(Revision.contrast_set).is_not(None), func.min(Item.id)
    state = case(
        (func.min(Item.state) == func.max(Item.state), func.min(Item.state)), else_=ItemState.DRAFT.value
    )
    query: sqlalchemy.Select[Any] = sqlalchemy.select(least_id).select_from(Item)
    query = query.join(Revision, IS_CURRENT).join(Recording).where(scope)
    query = query.group_by(col(Recording.name), func.coalesce(Revision.contrast_set, Item.id))
    if filters.distractors:
        query = query.where(in_set if filters.distractors == "contrast" else ~in_set)
    if allocation.needed > 1 and filters.state in ("draft", votes.VOTED, votes.SPLIT):
        wanted = votes.is_in_state(filters.state, allocation.reader_id, allocation.needed)
        query = query.where(or_(wanted, in_set)).having(func.count(case((wanted, 1))) > 0)
    elif filters.state != "all":
        query = query.where(or_(Item.state == filters.state, in_set)).having(state == filters.state)
    if filters.answer_first:
        return query.order_by(state == ItemState.REJECTED.value, col(Recording.name), least_id)
    missed = and_(HumanAnswer.revision_id == Revision.id, ~col(HumanAnswer.correct))
    query = staleness.with_spans(query).outerjoin(HumanAnswer, missed)
    query = query.outerjoin(Finding, col(Finding.item_id) == Item.id)
    if filters.check:
        query = query.having(_has_flag(filters.check))
    place = func.min(Item.position).nulls_last(), func.min(Revision.reference_start), least_id
    return query.order_by(_rank(state).desc(), col(Recording.name), *place)


def _rank(state: ColumnElement[Any]) -> ColumnElement[int]:
    doubt = func.max(Item.doubt)
    return case(
        (state == ItemState.REJECTED.value, -2),
        (_has_flag(STALE, MISSED, ScreeningTest.VIDEO.value), doubt + HARD_WEIGHT),
        (_has_flag(ScreeningTest.BLIND.value), -1),
        else_=doubt,
    )


def _has_flag(*names: str) -> ColumnElement[bool]:
    """Whether any member of the entry has any of the flags."""
    special = {STALE: staleness.IS_STALE, MISSED: col(HumanAnswer.id).is_not(None)}
    return func.count(case((or_(*(special.get(name, Finding.check == name) for name in names)), 1))) > 0
