"""Keeping each item's findings up to date, so that a queue can be sorted and filtered by them."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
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
    Screening,
    TimelineEntry,
)
from benchside.formats.withheld import Withheld
from benchside.prompts.protocol import MethodProtocol
from benchside.questions import excluded_items
from benchside.recordings import exclusions
from benchside.recordings import service as recordings
from benchside.tasks.registry import TASKS

LIVE_STATES = (ItemState.DRAFT, ItemState.ACCEPTED)
EXCLUDED = "excluded"
HARD_WEIGHT, SOFT_WEIGHT = 10, 1  # what a finding adds to an item's doubt


def facts_of(db: Session, recording: Recording, *, timed: bool = True) -> RecordingFacts:
    """Only options that are times need the times of every line, which are slow to read."""
    protocol = MethodProtocol(**fetch(db, Project, recording.project_id).protocol)
    action_times = select(TimelineEntry.start, TimelineEntry.end).where(
        TimelineEntry.recording_id == recording.id,
        col(TimelineEntry.subject).is_(None),
        TimelineEntry.text != "",
    )
    line_times = select(Line.start, Line.end).where(Line.recording_id == recording.id)
    withheld = exclusions.withheld(db, recording.id) if timed else Withheld()
    actions, speech = (
        sorted(withheld.rows(map(Period._make, db.exec(query)))) if timed else []
        for query in (action_times, line_times)
    )
    duration, intro = recording.duration, recording.intro_seconds
    return RecordingFacts(
        duration, intro, actions, speech, protocol.option_seconds, protocol.gap_seconds, withheld.periods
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
        revision.contrast_set,
    )


def load_questions(
    db: Session, recording_ids: Collection[str], states: Collection[ItemState] = LIVE_STATES, *conditions: Any
) -> list[Question]:
    return list(questions_by_revision(db, recording_ids, states, *conditions).values())


def questions_by_revision(
    db: Session, recording_ids: Collection[str], states: Collection[ItemState], *conditions: Any
) -> dict[str, Question]:
    """The oldest come first. Reading bare columns is several times quicker than `questions.current`."""
    db.flush()
    columns: list[Any] = [Revision.id, Item.id, Item.annotation_id, Item.group, Item.recording_id, Item.task]
    columns += [Revision.question, Revision.answer, Revision.current_point, Revision.quote, Revision.caveat]
    columns += [Revision.contrast_set, sqlalchemy.cast(Revision.distractors, sqlalchemy.Text)]
    query = (
        sqlalchemy.select(*columns)
        .join(Revision, IS_CURRENT)
        .where(col(Item.recording_id).in_(recording_ids), col(Item.state).in_(states))
        .where(*conditions)
        .order_by(col(Item.created_at), col(Item.position), col(Item.id))
    )
    return dict(chain.from_iterable(map(_read_questions, db.connection().execute(query).partitions(500))))


def _read_questions(rows: Sequence[Any]) -> Iterator[tuple[str, Question]]:
    # One long JSON text is read several times faster than many short ones.
    distractors = json.loads(f"[{','.join([row[-1] for row in rows])}]")
    for row, wrong in zip(rows, distractors, strict=True):
        revision_id, id_, name, group, recording_id, task, text, answer, point, quote, caveat, set_id, _ = row
        if TASKS[task].has_answers:
            key, options, now = f"{name}:{group}", (answer, *wrong), Period.parse(point) if point else None
            question = Question(
                id_, key, group, recording_id, text, options, now, quote, caveat, TASKS[task].checks, set_id
            )
            yield revision_id, question


def chooser_for(db: Session, project_id: str) -> DistractorChooser:
    """The chooser is balanced against the project's current items. It is not thread-safe."""
    facts = {each.id: facts_of(db, each) for each in recordings.of_project(db, project_id)}
    return DistractorChooser(load_questions(db, facts), facts)


def recheck(db: Session, recording: Recording, changed: Collection[str] | None = None) -> None:
    """Check the `changed` items again or, if the recording itself has changed, all of its items."""
    same_groups: sqlalchemy.ColumnElement[bool] = true()
    if changed is not None:  # An item can only repeat another of its group.
        groups = db.exec(select(Item.group).where(col(Item.id).in_(changed)).distinct()).all()
        same_groups = col(Item.group).in_(groups)
    questions = load_questions(db, [recording.id], list(ItemState), same_groups)
    rejected = select(Item.id).where(Item.recording_id == recording.id, Item.state == ItemState.REJECTED)
    rejected_ids = set(db.exec(rejected))
    to_check = {each.id: each for each in questions if changed is None or each.id in changed}
    facts = facts_of(db, recording, timed=any(each.periods for each in to_check.values()))
    faults = {fault for each in to_check.values() for fault in checks.item_faults(each, facts)}
    faults.update(checks.compare([each for each in questions if each.id not in rejected_ids]))
    faults.update(fault for fault in _screening_faults(db, recording) if fault.id in to_check)
    excluded = excluded_items.of_current(db, [recording.id])
    faults.update(
        checks.Fault(each.id, EXCLUDED, excluded[each.id].message)
        for each in questions
        if each.id in excluded
    )
    rows = db.exec(select(Finding).join(Item).where(Item.recording_id == recording.id, same_groups)).all()
    stored = {checks.Fault(row.item_id, row.check, row.message): row for row in rows}
    faults.update(
        fault
        for fault in stored
        if fault.id not in to_check and fault.check not in (*checks.COMPARING_CHECKS, EXCLUDED)
    )
    for fault in stored.keys() - faults:
        db.delete(stored[fault])
    db.add_all(
        Finding(item_id=id_, check=check, message=message) for id_, check, message in faults - stored.keys()
    )
    _update_doubt(db, faults, {fault.id for fault in faults ^ stored.keys()})


def _screening_faults(db: Session, recording: Recording) -> list[checks.Fault]:
    """Where several models failed an item on one test, the latest speaks for all."""
    query = select(Item.id, Screening.test, Screening.message).join(Revision, IS_CURRENT).join(Screening)
    query = query.where(Item.recording_id == recording.id, col(Screening.failed))
    latest = {
        (id_, test): message for id_, test, message in db.exec(query.order_by(col(Screening.created_at)))
    }
    return [checks.Fault(*key, message) for key, message in latest.items()]


def _update_doubt(db: Session, faults: Collection[checks.Fault], item_ids: set[str]) -> None:
    doubt: dict[str, int] = defaultdict(int)
    for fault in faults:
        doubt[fault.id] += HARD_WEIGHT if checks.CHECKS[fault.check].hard else SOFT_WEIGHT
    if item_ids:
        db.exec(update(Item), params=[{"id": each, "doubt": doubt[each]} for each in item_ids])


def of_item(db: Session, item: Item) -> Sequence[Finding]:
    """Hard findings come first."""
    rows = db.exec(select(Finding).where(Finding.item_id == item.id))
    return sorted(rows, key=lambda row: (not checks.CHECKS[row.check].hard, row.check))
