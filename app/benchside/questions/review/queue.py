"""A project's items as the desk lists them. It reads bare columns, since there may be tens of thousands."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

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
)
from benchside.questions import staleness
from benchside.questions.findings import HARD_WEIGHT
from benchside.questions.review.steps import stamp
from benchside.questions.service import IN_ORDER

STALE, MISSED, FLAGGED = "stale", "missed", "flagged"
FLAGS = {STALE: "Stale", MISSED: "Missed"} | {name: check.title for name, check in CHECKS.items()}
MAX_QUESTION_LENGTH = 120


class QueueFilter(BaseModel):
    """An empty field filters nothing out."""

    recording: str = ""
    stage: str = ""
    state: Literal["draft", "accepted", "rejected", "all"] = "draft"
    check: str = ""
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


@dataclass(frozen=True)
class ReviewQueue:
    entries: list[QueueEntry]
    states: Counter[str]  # each count ignores its own filter, and obeys the others
    flags: Counter[str]


def of_project(db: Session, project_id: str, filters: QueueFilter) -> ReviewQueue:
    """The most doubtful items come first, and the rest follow their recordings."""
    scope = _scope(project_id, filters.recording, filters.stage)
    flags = flags_of(db, scope)
    steps = select(ReviewStep.item_id, ReviewStep.change_id).join(Item)
    steps = steps.where(scope, ReviewStep.version == Item.version)
    last_changes = dict(db.exec(steps.order_by(col(ReviewStep.number))).all())
    columns: list[Any] = [Item.id, Item.version, Item.state, Item.group, Item.doubt, Recording.name]
    # In the recording's order, an item's place would tell when its answer is.
    order = (col(Item.id),) if filters.answer_first else IN_ORDER
    query = select(Revision.question, *columns).join(Item, IS_CURRENT).join(Recording).where(scope)
    rows = db.connection().execute(query.order_by(col(Recording.name), *order))
    queue, doubts = ReviewQueue([], Counter(), Counter()), {}
    for question, id_, version, state, stage, doubt, recording in rows:
        item_flags = flags.get(id_, [])
        in_state, flagged = filters.state in (state, "all"), not filters.check or filters.check in item_flags
        queue.states[state] += flagged
        if item_flags and in_state:
            queue.flags.update(item_flags)
        if in_state and flagged:
            item_stamp = stamp(version, last_changes.get(id_))
            # A flag's name could give the answer away, as when it stands out by its length.
            shown = [FLAGGED] if item_flags and filters.answer_first else item_flags
            excerpt = question[:MAX_QUESTION_LENGTH]
            queue.entries.append(QueueEntry(id_, item_stamp, state, excerpt, stage, recording, shown))
            if STALE in item_flags or MISSED in item_flags:
                doubt += HARD_WEIGHT
            doubts[id_] = -1 if state == ItemState.REJECTED else doubt
    queue.entries.sort(key=lambda entry: -doubts[entry.id])
    return queue


def flags_of(db: Session, scope: ColumnElement[bool]) -> dict[str, list[str]]:
    """Map item ids to their flags, the most serious first."""
    answered = select(Item.id).join(Revision, IS_CURRENT).join(HumanAnswer)
    missed = answered.where(scope, ~col(HumanAnswer.correct))
    findings = db.exec(select(Finding.item_id, Finding.check).join(Item).where(scope))
    flags = defaultdict(list)
    for id_, name in (
        *((id_, STALE) for id_ in staleness.among(db, scope)),
        *((id_, MISSED) for id_ in db.exec(missed.distinct())),
        *sorted(findings, key=lambda finding: (not CHECKS[finding[1]].hard, finding[1])),
    ):
        flags[id_].append(name)
    return flags


def stages_of(db: Session, project_id: str) -> list[str]:
    return sorted_groups(set(db.exec(select(Item.group).where(_scope(project_id)).distinct())))


def _scope(project_id: str, recording_id: str = "", stage: str = "") -> ColumnElement[bool]:
    recordings = select(Recording.id).where(Recording.project_id == project_id)
    if recording_id:
        recordings = recordings.where(Recording.id == recording_id)
    scope = col(Item.recording_id).in_(recordings.correlate(None))
    return and_(scope, Item.group == stage) if stage else scope
