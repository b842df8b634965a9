"""Keeping spans on their words when the transcript changes. One that cannot be placed is left loose.

A span's times stand through all of this: its words were spoken then, and items are built on them.
"""

from collections.abc import Collection, Sequence
from dataclasses import asdict

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, select

from benchside.formats.labels import LabelledSpan
from benchside.recordings.models import Recording
from benchside.spans.anchors import Anchor, Passage
from benchside.spans.models import Origin, Span
from benchside.transcripts.service import lines_of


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
            place(span, passage, recording, each.line_ids)
            added.append(span)
    db.add_all(added)
    return added


def place_all(db: Session, recording: Recording) -> None:
    """Find every span's words in a new transcript. Deleted spans count, since they can be brought back."""
    _place_where(db, recording)


def place_loose(db: Session, recording: Recording) -> None:
    """Find the words of the spans that arrived before their transcript."""
    _place_where(db, recording, col(Span.start_line_id).is_(None))


def place(span: Span, passage: Passage, recording: Recording, source_ids: Collection[str] = ()) -> None:
    context = span.prefix, span.suffix
    tie(span, passage.find(span.quote, span.start, span.end, context, source_ids), recording)


def tie(span: Span, anchor: Anchor | None, recording: Recording) -> None:
    if anchor is None:
        span.start_line_id = span.end_line_id = None
    else:
        span.sqlmodel_update(asdict(anchor) | {"start": span.start, "end": span.end})
    span.transcript_version = recording.transcript_version


def _place_where(db: Session, recording: Recording, *conditions: ColumnElement[bool]) -> None:
    passage = Passage(lines_of(db, recording.id))
    for span in db.exec(select(Span).where(Span.recording_id == recording.id, Span.quote != "", *conditions)):
        place(span, passage, recording)
