from collections.abc import Sequence
from dataclasses import asdict, astuple
from functools import partial
from hashlib import sha256

from sqlmodel import Session, col, select

from benchside.analysis.timeline import sorted_by_start
from benchside.core.model_names import ModelName
from benchside.db import fetch
from benchside.db.tables import Job, JobKind, Recording, TimelineEntry
from benchside.formats.timeline import Entry
from benchside.jobs import service as jobs
from benchside.jobs.options import ModelJobOptions
from benchside.prompts import timeline as prompts
from benchside.prompts.request import Request
from benchside.recordings import exclusions
from benchside.recordings.locks import lock_recording
from benchside.timeline import clip_states, scenes, silent_actions
from benchside.timeline.evidence import TimelineEvidence
from benchside.timeline.replacement import IMPORTED, cut_around, refuse_if_imported, swap_rows

DRAFTED_PREFIX = "drafted from "


class TimelineOptions(ModelJobOptions):
    kind = JobKind.TIMELINE


def of_recording(db: Session, recording_id: str) -> Sequence[TimelineEntry]:
    return [row for row in _all_rows(db, recording_id) if not row.deleted]


def rows_of(db: Session, recording_id: str) -> list[Entry]:
    return [_to_entry(row) for row in of_recording(db, recording_id)]


def replace(db: Session, recording_id: str, entries: Sequence[Entry], made_by: str) -> bool:
    """Return whether anything changed. The new entries are cut around those that were edited or deleted."""
    # Without the lock, an edit made meanwhile would be deleted with the old rows.
    lock_recording(db, fetch(db, Recording, recording_id))
    stored = _all_rows(db, recording_id)
    refuse_if_imported([row for row in stored if not row.deleted], made_by)
    edited = [row for row in stored if row.edited_by_id]
    unedited = [row for row in stored if not row.edited_by_id]
    new = sorted_by_start(
        piece
        for entry in entries
        for piece in cut_around(entry, [row for row in edited if row.subject == entry.subject])
    )
    old = [(_to_entry(row), row.made_by) for row in unedited if not row.deleted]
    if old == [(entry, made_by) for entry in new]:
        return False
    make_row = partial(TimelineEntry, recording_id=recording_id, made_by=made_by)
    swap_rows(db, unedited, [make_row(position=at, **asdict(entry)) for at, entry in enumerate(new)])
    return True


def is_imported(db: Session, recording_id: str) -> bool:
    return IMPORTED in _makers(db, recording_id)


def is_current(db: Session, recording: Recording, timeline: Sequence[TimelineEntry] | None = None) -> bool:
    """Whether there is a timeline, and it was imported or made from its sources as they are now."""
    makers = _makers(db, recording.id) if timeline is None else {row.made_by for row in timeline}
    if not makers:
        return False
    return IMPORTED in makers or recording.timeline_basis == source_digest(db, recording.id)


def source_digest(db: Session, recording_id: str) -> str:
    """The digest is stored and hashes a repr, so the rows' class and field names must not change."""
    sources = scenes.rows_of(db, recording_id), clip_states.rows_of(db, recording_id)
    silent = [
        astuple(action) for action in silent_actions.of_recording(db, fetch(db, Recording, recording_id))
    ]
    excluded = map(tuple, exclusions.periods(db, recording_id))
    return sha256(repr((*sources, *silent, *excluded)).encode()).hexdigest()


def uses_model(evidence: TimelineEvidence, model: ModelName) -> bool:
    """Without clip states there is nothing to reconcile, and the built-in model is too small to do it."""
    return model.hosted and bool(evidence.clips)


def would_use_model(db: Session, recording_id: str, model: ModelName) -> bool:
    """The same as `uses_model`, without reading the rest of the evidence."""
    withheld = exclusions.withheld(db, recording_id)
    return model.hosted and bool(withheld.rows(clip_states.rows_of(db, recording_id)))


def planned_requests(db: Session, recording: Recording, model: ModelName) -> list[Request]:
    evidence = TimelineEvidence.of(db, recording)
    windows = evidence.windows() if uses_model(evidence, model) else []
    return [prompts.reconcile_request(window) for window in windows] * 2  # a second call checks each


def start(db: Session, recording: Recording, model: ModelName, *, private: bool = False) -> Job:
    if not would_use_model(db, recording.id, model):
        # Otherwise clip states that arrive later would be sent to a hosted model unasked.
        model = ModelName.parse("builtin")
    title = f"Write the timeline of {recording.name}"
    return jobs.add_for_recording(db, recording, title, TimelineOptions(model=str(model)), private=private)


def _makers(db: Session, recording_id: str) -> set[str]:
    query = select(TimelineEntry.made_by).filter_by(recording_id=recording_id)
    return set(db.exec(query.where(TimelineEntry.text != "").distinct()))


def _all_rows(db: Session, recording_id: str) -> Sequence[TimelineEntry]:
    query = select(TimelineEntry).where(TimelineEntry.recording_id == recording_id)
    order = col(TimelineEntry.start), col(TimelineEntry.position), col(TimelineEntry.id)
    return db.exec(query.order_by(*order)).all()


def _to_entry(row: TimelineEntry) -> Entry:
    return Entry(row.start, row.end, row.text, row.subject, tuple(row.conflicts), row.extra)
