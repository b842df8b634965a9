"""Keeping each item's findings up to date, so that a queue can be sorted and filtered by them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import sqlalchemy
from sqlmodel import Session, col, select, true, update

from benchside.analysis import checks
from benchside.analysis.distractor_choice import DistractorChooser
from benchside.analysis.items import Question, RecordingFacts
from benchside.core.times import Period
from benchside.db import fetch
from benchside.db.tables import (
    IS_CURRENT,
    Finding,
    Item,
    ItemState,
    Line,
    Project,
    Recording,
    Revision,
    TimelineEntry,
)
from benchside.prompts.protocol import MethodProtocol
from benchside.recordings import service as recordings
from benchside.tasks.registry import TASKS

LIVE = (ItemState.DRAFT, ItemState.ACCEPTED)
_ABOUT: list[Any] = [Item.id, Item.annotation_id, Item.group, Item.recording_id, Item.task]
_SAID: list[Any] = [
    Revision.question,
    Revision.answer,
    Revision.distractors,
    Revision.current_point,
    Revision.quote,
    Revision.caveat,
]
HARD, SOFT = 10, 1  # what a finding adds to an item's doubt


def facts_of(db: Session, recording: Recording) -> RecordingFacts:
    protocol = MethodProtocol(**fetch(db, Project, recording.project_id).protocol)
    entry = TimelineEntry
    actions = select(entry.start, entry.end).where(
        entry.recording_id == recording.id, col(entry.subject).is_(None), entry.text != ""
    )
    lines = select(Line.start, Line.end).where(Line.recording_id == recording.id)
    entries, spoken = (sorted(map(Period._make, db.exec(query))) for query in (actions, lines))
    return RecordingFacts(
        recording.duration,
        recording.intro_seconds,
        entries,
        spoken,
        protocol.option_seconds,
        protocol.gap_seconds,
    )


def to_question(item: Item, revision: Revision) -> Question:
    return Question(
        item.id,
        item.key,
        item.group,
        item.recording_id,
        revision.question,
        (revision.answer, *revision.distractors),
        Period.parse(revision.current_point),
        revision.quote,
        revision.caveat,
        TASKS[item.task].checks,
    )


def load_questions(
    db: Session, recording_ids: Collection[str], states: Collection[ItemState] = LIVE, *conditions: Any
) -> list[Question]:
    """Oldest first. It reads bare columns, which is several times quicker than `questions.current`."""
    db.flush()
    query = (
        sqlalchemy.select(*_ABOUT, *_SAID)
        .join(Revision, IS_CURRENT)
        .where(col(Item.recording_id).in_(recording_ids), col(Item.state).in_(states))
        .where(*conditions)
        .order_by(col(Item.created_at), col(Item.position), col(Item.id))
    )
    rows = db.connection().execute(query)
    return [
        Question(
            id_,
            f"{name}:{group}",
            group,
            recording_id,
            text,
            (answer, *wrong),
            Period.parse(point),
            quote,
            caveat,
            TASKS[task].checks,
        )
        for id_, name, group, recording_id, task, text, answer, wrong, point, quote, caveat in rows
    ]


def chooser_for(db: Session, project_id: str) -> DistractorChooser:
    """Balanced against the project's items as they stand. Only one thread may use it at a time."""
    grounds = {each.id: facts_of(db, each) for each in recordings.of_project(db, project_id)}
    return DistractorChooser(load_questions(db, grounds), grounds)


def recheck(db: Session, recording: Recording, changed: Collection[str] | None = None) -> None:
    """After those items were written, edited or rejected; with none named, after the recording changed."""
    alike: sqlalchemy.ColumnElement[bool] = true()
    if changed is not None:  # An item can only repeat another of its group.
        groups = db.exec(select(Item.group).where(col(Item.id).in_(changed)).distinct()).all()
        alike = col(Item.group).in_(groups)
    ground, everything = facts_of(db, recording), load_questions(db, [recording.id], list(ItemState), alike)
    rejected = select(Item.id).where(Item.recording_id == recording.id, Item.state == ItemState.REJECTED)
    ignored = set(db.exec(rejected))
    due = {each.id: each for each in everything if changed is None or each.id in changed}
    found = {fault for each in due.values() for fault in checks.item_faults(each, ground)}
    found.update(checks.duplicates([each for each in everything if each.id not in ignored]))
    rows = db.exec(select(Finding).join(Item).where(Item.recording_id == recording.id, alike)).all()
    stored = {checks.Fault(row.item_id, row.check, row.message): row for row in rows}
    found.update(fault for fault in stored if fault.id not in due and fault.check != "duplicate")
    for fault in stored.keys() - found:
        db.delete(stored[fault])
    db.add_all(
        Finding(item_id=id_, check=check, message=message) for id_, check, message in found - stored.keys()
    )
    _weigh(db, found, {fault.id for fault in found ^ stored.keys()})


def _weigh(db: Session, found: Collection[checks.Fault], item_ids: set[str]) -> None:
    doubt: dict[str, int] = defaultdict(int)
    for fault in found:
        doubt[fault.id] += HARD if checks.CHECKS[fault.check].hard else SOFT
    if item_ids:
        db.exec(update(Item), params=[{"id": each, "doubt": doubt[each]} for each in item_ids])


def of_item(db: Session, item: Item) -> Sequence[Finding]:
    """Hard ones first."""
    rows = db.exec(select(Finding).where(Finding.item_id == item.id))
    return sorted(rows, key=lambda row: (not checks.CHECKS[row.check].hard, row.check))
