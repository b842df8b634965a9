from collections.abc import Sequence
from dataclasses import asdict
from uuid import UUID

from pydantic import BaseModel, Field
from sqlmodel import Session, col, select, update

from benchside.accounts.models import Account
from benchside.db import insert
from benchside.errors import ConflictError, InputError, NotFoundError
from benchside.formats.labels import LabelledSpan
from benchside.projects.labels import scheme
from benchside.recordings.models import Recording
from benchside.spans.anchors import Anchor, Passage
from benchside.spans.models import Origin, Span
from benchside.tables import now
from benchside.transcripts.models import Line
from benchside.transcripts.service import lines_of


class TextRange(BaseModel):
    start_line_id: str
    start_offset: int
    end_line_id: str
    end_offset: int
    quote: str


class SpanEdit(BaseModel):
    """A change as a browser sends it, perhaps more than once. Version 0 makes a new span."""

    edit_id: UUID
    version: int = Field(ge=0, lt=2**31)
    labels: list[str] = Field(min_length=1)
    range: TextRange | None = None
    deleted: bool = False


def agreed(db: Session, recording_id: str) -> Sequence[Span]:
    """The spans that questions come from, in the order they are spoken."""
    query = select(Span).where(
        Span.recording_id == recording_id, col(Span.layer).is_(None), col(Span.deleted_at).is_(None)
    )
    return db.exec(query.order_by(col(Span.start), col(Span.end), col(Span.id))).all()


def apply_edit(db: Session, recording: Recording, span_id: str, edit: SpanEdit, author: Account) -> Span:
    _take_turn(db, recording)
    span = db.get(Span, span_id)
    if span and span.recording_id != recording.id:
        raise NotFoundError("There is no such span.")
    if span and span.edit_id == str(edit.edit_id):
        return span
    if edit.version != (span.version if span else 0):
        raise ConflictError("This span was changed somewhere else, so your edit to it was not applied.")
    if span is None:
        if edit.range is None:
            raise InputError("Select some words to label.")
        span = Span(
            id=span_id,
            recording_id=recording.id,
            annotation_id=span_id,
            origin=Origin.PERSON,
            author_id=author.id,
        )
    if edit.range:
        span.sqlmodel_update(asdict(_checked_anchor(db, recording, edit.range)))
        span.transcript_version = recording.transcript_version
    span.labels = _checked_labels(db, recording, edit.labels)
    span.version, span.edit_id = edit.version + 1, str(edit.edit_id)
    span.deleted_at = now() if edit.deleted else None
    return insert(db, span)


def add_imported(
    db: Session, recording: Recording, labelled: Sequence[LabelledSpan], origin: Origin
) -> list[Span]:
    """Add the spans that the recording lacks. One that it has is left as people have edited it."""
    known = set(db.exec(select(Span.annotation_id).where(Span.recording_id == recording.id)))
    passage = Passage(lines_of(db, recording.id))
    added = []
    for each in labelled:
        if each.id not in known:
            span = Span(
                recording_id=recording.id,
                annotation_id=each.id,
                origin=origin,
                labels=list(each.labels),
                start=each.start,
                end=each.end,
                quote=each.text,
                extra=each.extra,
            )
            _place(span, passage, recording, each.line_ids)
            added.append(span)
    db.add_all(added)
    return added


def place_loose(db: Session, recording: Recording) -> None:
    """Find the words of the spans that arrived before their transcript."""
    passage = Passage(lines_of(db, recording.id))
    for span in agreed(db, recording.id):
        if span.start_line_id is None:
            _place(span, passage, recording)


def _place(span: Span, passage: Passage, recording: Recording, source_ids: Sequence[str] = ()) -> None:
    if anchor := passage.find(span.quote, span.start, span.end, source_ids):
        # The file's own times stand, since released items are built on them.
        span.sqlmodel_update(asdict(anchor) | {"start": span.start, "end": span.end})
        span.transcript_version = recording.transcript_version


def _take_turn(db: Session, recording: Recording) -> None:
    """Hold the recording's row until commit, so that two edits cannot both pass the version check."""
    db.exec(update(Recording).where(col(Recording.id) == recording.id).values(name=Recording.name))


def _checked_labels(db: Session, recording: Recording, names: list[str]) -> list[str]:
    known = [label.name for label in scheme(db, recording.project_id)]
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"“{unknown[0]}” is not one of this project's labels: {', '.join(known)}.")
    return [name for name in known if name in names]


def _checked_anchor(db: Session, recording: Recording, text: TextRange) -> Anchor:
    first, last = db.get(Line, text.start_line_id), db.get(Line, text.end_line_id)
    if first and last and first.recording_id == last.recording_id == recording.id:
        if first.position > last.position:
            raise InputError("The span ends before it starts.")
        passage = Passage(lines_of(db, recording.id, range(first.position - 1, last.position + 2)))
        anchor = passage.anchor(
            passage.offset(first, text.start_offset), passage.offset(last, text.end_offset)
        )
        if anchor.quote == text.quote:
            return anchor
    raise ConflictError("The transcript has changed, so these words could not be labelled. Reload the page.")
