from collections.abc import Sequence
from dataclasses import asdict

from pydantic import BaseModel
from sqlmodel import Session, col, select

from benchside.analysis.timeline import in_order
from benchside.formats.timeline import Entry
from benchside.jobs import service as jobs
from benchside.jobs.models import Job, JobKind, JobState
from benchside.model_names import ModelName
from benchside.prompts import timeline as prompts
from benchside.prompts.request import Request
from benchside.recordings.models import Recording
from benchside.timeline.evidence import Evidence
from benchside.timeline.models import TimelineEntry
from benchside.timeline.redrafting import cut_around

IMPORTED = "import"
DRAFTED = "drafted from "


class Reconciliation(BaseModel):
    """The options of a job that writes a timeline."""

    model: str


def of(db: Session, recording_id: str) -> Sequence[TimelineEntry]:
    query = select(TimelineEntry).where(TimelineEntry.recording_id == recording_id)
    return db.exec(query.order_by(col(TimelineEntry.start), col(TimelineEntry.position))).all()


def rows_of(db: Session, recording_id: str) -> list[Entry]:
    return [_plain(row) for row in of(db, recording_id)]


def replace(db: Session, recording_id: str, entries: Sequence[Entry], made_by: str) -> bool:
    """Return whether anything changed. Edited entries stay, and the new ones are cut around them."""
    stored = of(db, recording_id)
    edited = [row for row in stored if row.edited_by_id]
    others = [row for row in stored if not row.edited_by_id]
    new = in_order(
        piece
        for entry in entries
        for piece in cut_around(entry, [row for row in edited if row.subject == entry.subject])
    )
    if [(_plain(row), row.made_by) for row in others] == [(entry, made_by) for entry in new]:
        return False
    for row in others:
        db.delete(row)
    for position, entry in enumerate(new):
        db.add(TimelineEntry(recording_id=recording_id, position=position, made_by=made_by, **asdict(entry)))
    return True


def is_current(db: Session, recording: Recording) -> bool:
    """Whether there is a timeline, and no job has changed its scenes or clip states since it was made."""
    makers = {row.made_by for row in of(db, recording.id)}
    if not makers or IMPORTED in makers:
        return bool(makers)
    kinds = (JobKind.SCENES, JobKind.STATES, JobKind.TIMELINE)
    query = select(Job.kind).where(
        Job.recording_id == recording.id, col(Job.kind).in_(kinds), Job.state == JobState.DONE
    )
    return db.exec(query.order_by(col(Job.finished_at).desc())).first() in (JobKind.TIMELINE, None)


def uses_model(evidence: Evidence, model: ModelName) -> bool:
    """Without clip states there is nothing to reconcile, and the built-in model is too small to do it."""
    return model.hosted and bool(evidence.clips)


def planned_requests(db: Session, recording: Recording, model: ModelName) -> list[Request]:
    evidence = Evidence.of(db, recording)
    windows = evidence.windows() if uses_model(evidence, model) else []
    return [prompts.reconcile_request(window) for window in windows] * 2  # the check sees all of it again


def start(db: Session, recording: Recording, model: ModelName, *, private: bool = False) -> Job:
    title = f"Write the timeline of {recording.name}"
    return jobs.add_for(
        db, recording, JobKind.TIMELINE, title, Reconciliation(model=str(model)).model_dump(), private=private
    )


def _plain(row: TimelineEntry) -> Entry:
    return Entry(row.start, row.end, row.text, row.subject, tuple(row.conflicts), row.extra)
