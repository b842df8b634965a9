"""What the studio is sent. Rows are read as plain columns: building 15,000 objects would triple the wait."""

from typing import Any

from sqlalchemy import ColumnElement, func, select
from sqlmodel import Session, col

from benchside.annotation import assignments
from benchside.annotation.spans.edits import TextRange
from benchside.annotation.suggestions import version
from benchside.db.tables import UNFINISHED, Account, Job, JobKind, Line, Recording, Span
from benchside.recordings import exclusions
from benchside.recordings.applied_edits import edits_since

_LINE_COLUMNS = ("id", "speaker", "speaker_label", "text", "start", "end", "words")
_RANGE_COLUMNS = tuple(TextRange.model_fields)
_SPAN_COLUMNS = ("id", "version", "labels", "start", "end", "quote", "note", "deleted_at", *_RANGE_COLUMNS)
_INTERVIEW_COLUMNS = ("reference_start", "reference_end", "passage_id")


def contents(db: Session, recording: Recording, layer: str | None) -> dict[str, Any]:
    """The transcript's version is read before its lines, so it is never newer than they are."""
    return _state(db, recording, layer) | {
        "excluded": excluded(db, recording.id),
        "lines": lines(db, recording.id),
        "spans": [span_json(row) for row in _span_rows(db, *_in_layer(recording, layer))],
    }


def changes(db: Session, recording: Recording, layer: str | None, since: int | None) -> dict[str, Any]:
    """The spans edited since a change count. Their total tells a page of those that came by import."""
    state = _state(db, recording, layer)
    if since is None or since == recording.change_count:
        return state
    edits, in_layer = edits_since(recording, since), _in_layer(recording, layer)
    edited = db.exec(edits.limit(1)).first() is not None
    rows = _span_rows(db, *in_layer, col(Span.version).in_(edits)) if edited else []
    total = db.scalar(select(func.count()).where(*in_layer))
    state["excluded"] = excluded(db, recording.id)
    return state | {"edited": edited, "spans": [span_json(row) for row in rows], "span_count": total}


def terms(db: Session, recording: Recording, account: Account, layer: str | None) -> dict[str, Any]:
    """What depends on their assignment: their stretch, and the version of the suggestions that they see."""
    assignment = assignments.binding_assignment(db, recording, account)
    return {
        "stretch": assignment and assignment.stretch,
        "suggestions": version.for_studio(db, recording.id, layer, assignment),
    }


def excluded(db: Session, recording_id: str) -> list[dict[str, Any]]:
    stretches = exclusions.of_recording(db, recording_id)
    return [each.model_dump(include={"id", "start", "end", "note"}) for each in stretches]


def _state(db: Session, recording: Recording, layer: str | None) -> dict[str, Any]:
    return {
        "version": recording.transcript_version,
        "until": recording.transcribed_until,
        "transcribing": not recording.transcript_version and _is_being_transcribed(db, recording),
        "layer": layer,
        "change_count": recording.change_count,
    }


def _is_being_transcribed(db: Session, recording: Recording) -> bool:
    """An upload that is still being prepared counts, since its transcription follows by itself."""
    leads_to_it = col(Job.kind).in_((JobKind.PREPARE, JobKind.TRACK)) & col(Job.auto_continue)
    jobs = select(col(Job.id)).where(col(Job.recording_id) == recording.id, col(Job.state).in_(UNFINISHED))
    return db.scalar(jobs.where((col(Job.kind) == JobKind.TRANSCRIBE) | leads_to_it)) is not None


def _in_layer(recording: Recording, layer: str | None) -> tuple[ColumnElement[bool], ...]:
    return col(Span.recording_id) == recording.id, col(Span.layer) == layer


def lines(db: Session, recording_id: str) -> list[dict[str, Any]]:
    query = select(*(getattr(Line, name) for name in _LINE_COLUMNS)).order_by(col(Line.position))
    rows = db.connection().execute(query.where(col(Line.recording_id) == recording_id))
    return [
        {"id": key, "speaker": label or speaker, "text": text, "start": start, "end": end, "words": words}
        for key, speaker, label, text, start, end, words in rows
    ]


def to_adjudicate(db: Session, recording_id: str) -> dict[str, Any]:
    """The annotators' spans, what is settled, and which agreed spans were there before any of them."""
    in_recording, layered = col(Span.recording_id) == recording_id, col(Span.layer).is_not(None)
    first_layered = select(func.min(col(Span.created_at))).where(in_recording, layered).correlate(None)
    is_earlier = col(Span.created_at) < first_layered.scalar_subquery()
    earlier = select(col(Span.id)).where(in_recording, ~layered, is_earlier)
    settled_version = col(Span.settled_version)
    settled = select(col(Span.id), settled_version).where(in_recording, settled_version.is_not(None))
    return {
        "layered": [
            span_json(row) | {"layer": row["layer"]} for row in _span_rows(db, in_recording, layered)
        ],
        "earlier": db.connection().scalars(earlier).all(),
        "settled": [tuple(row) for row in db.connection().execute(settled)],
    }


def _span_rows(db: Session, *conditions: ColumnElement[bool]) -> list[dict[str, Any]]:
    """Deleted spans are included, so that undoing can bring them back."""
    names = (*_SPAN_COLUMNS, *_INTERVIEW_COLUMNS, "layer")
    rows = db.connection().execute(select(*(getattr(Span, name) for name in names)).where(*conditions))
    return [dict(zip(names, row, strict=True)) for row in rows]


def span_json(row: dict[str, Any]) -> dict[str, Any]:
    text_range = {name: row[name] for name in _RANGE_COLUMNS} if row["start_line_id"] else None
    linked = row["reference_start"] is not None
    return {
        "id": row["id"],
        "version": row["version"],
        "labels": row["labels"],
        "extent": {"start": row["start"], "end": row["end"], "quote": row["quote"], "range": text_range},
        "note": row["note"],
        "deleted": row["deleted_at"] is not None,
        "reference": [row["reference_start"], row["reference_end"]] if linked else [],
        "passage_id": row["passage_id"],
    }
