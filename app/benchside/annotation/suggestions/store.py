"""Storing a recording's suggestions. A model has one set, and so has each imported file."""

import json
from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, insert, update
from sqlmodel import Session, Text, and_, cast, col, func, select

from benchside.db.tables import Account, Dismissal, Recording, Suggestion, now
from benchside.db.tables.base import new_id
from benchside.projects import activity
from benchside.recordings.locks import lock_recording

KEPT_AFTER_REPLACEMENT = timedelta(days=7)  # for the edits that still wait in browsers


class Proposal(NamedTuple):
    start: float
    end: float
    quote: str
    labels: list[str]
    score: float | None


def replace(
    db: Session, recording: Recording, source: str, proposals: Iterable[Proposal], *, imported: bool = False
) -> int:
    """Put these in place of what any model suggested before or, if `imported`, what this file did."""
    shared = {"recording_id": recording.id, "source": source, "imported": imported, "created_at": now()}
    rows = [each._asdict() | shared | {"id": new_id()} for each in proposals]
    lock_recording(db, recording)
    _retire(db, recording, _in_set(source, imported))
    if rows:
        db.connection().execute(insert(Suggestion), rows)
    return len(rows)


def clear(db: Session, actor: Account, recording: Recording) -> None:
    lock_recording(db, recording)
    if _retire(db, recording):
        activity.log_on_recording(db, actor, recording, "cleared the suggestions")


def find(db: Session, recording: Recording, suggestion_id: str) -> Suggestion | None:
    suggestion = db.get(Suggestion, suggestion_id.replace("\0", ""))
    return suggestion if suggestion and suggestion.recording_id == recording.id else None


def of_source(db: Session, recording_id: str, source: str, *, imported: bool) -> Sequence[Suggestion]:
    """What `replace` would replace."""
    return db.exec(select(Suggestion).where(is_current(recording_id), _in_set(source, imported))).all()


def rename_label(db: Session, project_id: str, old: str, new: str) -> None:
    """Suggestions are read through a label's former names, so this is needed only when it gives one up."""
    labels_json = cast(Suggestion.labels, Text)
    in_project = col(Suggestion.recording_id).in_(select(Recording.id).filter_by(project_id=project_id))
    for stored in db.exec(select(labels_json).where(in_project).distinct()).all():
        if old in (names := json.loads(stored)):
            renamed = [new if name == old else name for name in names]
            same = update(Suggestion).where(in_project, labels_json == stored)
            db.connection().execute(same.values(labels=renamed))


def counts(db: Session, recording_id: str) -> dict[str, int]:
    """How many suggestions each source has made, whether or not they have been dealt with."""
    query = select(Suggestion.source, func.count()).where(is_current(recording_id))
    return dict(db.exec(query.group_by(Suggestion.source).order_by(Suggestion.source)).all())


def is_current(recording_id: str) -> ColumnElement[bool]:
    return and_(Suggestion.recording_id == recording_id, col(Suggestion.replaced_at).is_(None))


def _in_set(source: str, imported: bool) -> ColumnElement[bool]:
    is_imported = col(Suggestion.imported)
    return and_(is_imported, Suggestion.source == source) if imported else ~is_imported


def _retire(db: Session, recording: Recording, *conditions: ColumnElement[bool]) -> int:
    """A replaced suggestion loses its words. One that was dismissed stays, to dismiss its successors."""
    is_dismissed = select(Dismissal.id).where(Dismissal.suggestion_id == Suggestion.id).exists()
    is_old = col(Suggestion.replaced_at) < now() - KEPT_AFTER_REPLACEMENT
    unneeded = delete(Suggestion).where(col(Suggestion.recording_id) == recording.id, is_old, ~is_dismissed)
    db.connection().execute(unneeded)
    current = update(Suggestion).where(is_current(recording.id), *conditions)
    return db.connection().execute(current.values(replaced_at=now(), quote="")).rowcount
