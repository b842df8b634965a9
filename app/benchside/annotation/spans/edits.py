"""A person's change to one span."""

from dataclasses import dataclass
from uuid import UUID

from pydantic import BaseModel, Field
from sqlmodel import Session, col, func, select

from benchside.annotation.spans import placement
from benchside.annotation.spans.anchors import Anchor, TranscriptText
from benchside.annotation.suggestions import store
from benchside.annotation.transcripts.corrections import Seconds
from benchside.annotation.transcripts.service import lines_of
from benchside.core.errors import ConflictError, InputError, NotFoundError
from benchside.db import insert
from benchside.db.tables import HIGHLIGHT, PASSAGE, Account, Line, Recording, Span, SpanOrigin, now
from benchside.formats.labels import UNKNOWN_SOURCE
from benchside.projects.labels import resolve

MAX_NOTE = 2000
MAX_COPIED = 1000


class TextRange(BaseModel):
    start_line_id: str
    start_offset: int
    end_line_id: str
    end_offset: int


class Extent(BaseModel):
    """Where a span is. With no quote it marks a silent action; with a quote and no range it is loose."""

    start: Seconds
    end: Seconds
    quote: str = ""
    range: TextRange | None = None


class SpanChange(BaseModel):
    """A field that is left out stays as it is."""

    id: UUID
    version: str | None  # the version that the change is based on; None makes a new span
    extent: Extent | None = None
    labels: list[str] | None = Field(default=None, min_length=1)
    note: str | None = Field(default=None, max_length=MAX_NOTE)
    deleted: bool | None = None
    reference: tuple[Seconds, Seconds] | tuple[()] | None = None  # empty to unlink
    passage_id: str | None = None
    suggestion_id: str | None = None  # the suggestion that a new span is taken from
    copy_of: list[UUID] = Field(default=[], max_length=MAX_COPIED)  # what an adjudicated span repeats


@dataclass(frozen=True)
class EditContext:
    """What the changes of one edit have in common."""

    edit_id: str
    author: Account
    layer: str | None
    outdated: bool  # the transcript has changed since the author saw it


def apply(db: Session, recording: Recording, change: SpanChange, context: EditContext) -> Span:
    span = db.get(Span, str(change.id))
    if span and (span.recording_id, span.layer) != (recording.id, context.layer):
        if change.version is None:
            raise NotFoundError("There is no such span.")
        span = None  # A span of another layer or recording is treated as if it did not exist.
    if change.version != (span.version if span else None):
        editor = db.get(Account, span.editor_id) if span and span.editor_id else None
        by = "in another tab" if editor in (None, context.author) else f"by {editor.name}"
        raise ConflictError(f"This span was changed {by} while you were editing it.")
    span = span or _new_span(db, recording, change, context)
    if change.labels:
        span.labels = _checked_labels(db, recording, span, change.labels)
    if change.extent:
        _set_extent(db, recording, span, change.extent, outdated=context.outdated)
    if change.note is not None:
        span.note = change.note.replace("\0", "").strip()
    if change.deleted is not None:
        span.deleted_at = now() if change.deleted else None
    if change.reference is not None:
        span.reference_start, span.reference_end = sorted(change.reference) or (None, None)
    span.version, span.editor_id = context.edit_id, context.author.id
    return insert(db, span)


def _new_span(db: Session, recording: Recording, change: SpanChange, context: EditContext) -> Span:
    if not change.extent or not change.labels:
        raise InputError("A new span needs a label, and some words or a stretch of time.")
    span_id = str(change.id)
    span = Span(
        id=span_id,
        recording_id=recording.id,
        annotation_id=span_id,
        layer=context.layer,
        origin=SpanOrigin.PERSON,
        author_id=context.author.id,
        suggested_by=_suggested_by(db, recording, change),
    )
    if change.passage_id:
        passage = db.get(Span, change.passage_id)
        expected = (recording.id, context.layer)
        if not passage or (passage.recording_id, passage.layer) != expected or passage.labels != [PASSAGE]:
            raise InputError("A highlight must belong to a passage of this interview.")
        span.passage_id, span.annotation_id = passage.id, _next_highlight_id(db, passage)
    return span


def _suggested_by(db: Session, recording: Recording, change: SpanChange) -> str | None:
    if change.suggestion_id:
        suggestion = store.find(db, recording, change.suggestion_id)
        return suggestion.source if suggestion else UNKNOWN_SOURCE
    if not change.copy_of:
        return None
    is_copied = col(Span.id).in_(map(str, change.copy_of))
    return db.scalar(select(func.min(Span.suggested_by)).where(Span.recording_id == recording.id, is_copied))


def _next_highlight_id(db: Session, passage: Span) -> str:
    """Deleted highlights keep their numbers, so that no item is ever taken to be about another."""
    taken = db.exec(select(Span.annotation_id).where(Span.passage_id == passage.id))
    return f"{passage.annotation_id}:{max((int(name.rpartition(':')[2]) for name in taken), default=-1) + 1}"


def _checked_labels(db: Session, recording: Recording, span: Span, names: list[str]) -> list[str]:
    if recording.interview_of_id is None:
        return resolve(db, recording.project_id, names)
    if names != [HIGHLIGHT if span.passage_id else PASSAGE]:
        raise InputError("An interview has passages, and highlights within them, but no other labels.")
    return names


def _set_extent(db: Session, recording: Recording, span: Span, extent: Extent, *, outdated: bool) -> None:
    if extent.start > extent.end:
        raise InputError("The span ends before it starts.")
    span.start, span.end, span.quote = extent.start, extent.end, extent.quote
    if not extent.quote and recording.media_ready and recording.duration:
        span.start, span.end = min(span.start, recording.duration), min(span.end, recording.duration)
    span.prefix = span.suffix = ""
    anchor = _anchor_of(db, recording, extent.range) if extent.range else None
    if not extent.range or (anchor and anchor.quote == extent.quote):
        placement.set_anchor(span, anchor, recording)
    elif outdated:
        placement.place(span, TranscriptText(lines_of(db, recording.id)), recording)
    else:
        raise InputError(f"The transcript does not say “{extent.quote[:80]}” at that place.")


def _anchor_of(db: Session, recording: Recording, bounds: TextRange) -> Anchor | None:
    first, last = db.get(Line, bounds.start_line_id), db.get(Line, bounds.end_line_id)
    if not (first and last and first.recording_id == last.recording_id == recording.id):
        return None
    transcript = TranscriptText(lines_of(db, recording.id, range(first.position - 1, last.position + 2)))
    try:
        begin = transcript.offset(first.id, bounds.start_offset)
        return transcript.anchor(begin, transcript.offset(last.id, bounds.end_offset))
    except (InputError, KeyError):
        return None
