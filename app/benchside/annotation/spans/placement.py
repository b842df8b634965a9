"""Keeping spans on their words when the transcript changes. One that cannot be placed is left loose.

A span's times stand through all of this: its words were spoken then, and items are built on them.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import asdict

from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from benchside.annotation.spans.alignment import Alignment, similarity
from benchside.annotation.spans.anchors import CONTEXT_LENGTH, Anchor, TranscriptText
from benchside.annotation.transcripts.service import lines_of
from benchside.db.tables import PASSAGE, Recording, Span, SpanOrigin
from benchside.formats.labels import LabelledSpan, derived_span_id
from benchside.projects.labels import current_names


def add_imported(
    db: Session, recording: Recording, labelled: Sequence[LabelledSpan], origin: SpanOrigin
) -> list[Span]:
    """Add the spans that the recording lacks. One that it has is left as people have edited it."""
    if not labelled:
        return []
    known = known_ids(db, recording)
    passage, present = TranscriptText(lines_of(db, recording.id)), current_names(db, recording.project_id)
    added = []
    for each in labelled:
        if each.id not in known:
            span = Span(
                recording_id=recording.id,
                annotation_id=each.id,
                origin=origin,
                labels=list(dict.fromkeys(present.get(name, name) for name in each.labels)),
                start=each.start,
                end=each.end,
                quote=each.text,
                extra=each.extra,
            )
            place(span, passage, recording, each.line_ids)
            added.append(span)
    db.add_all(added)
    return added


def known_ids(db: Session, recording: Recording) -> set[str]:
    """Subtitles and ELAN keep no ids, so a span that comes back in them is known by what it says."""
    spans = db.exec(select(Span).where(Span.recording_id == recording.id)).all()
    made = {
        derived_span_id(span.start, span.end, span.labels, span.quote) for span in spans if not span.layer
    }
    return made | {span.annotation_id for span in spans}


def place_all(db: Session, recording: Recording) -> None:
    """Find every span's words in a new transcript. Deleted spans count, since they can be brought back."""
    _place_each(db, recording, db.exec(_quoted(recording)).all())


def place_loose(db: Session, recording: Recording) -> None:
    """Find the words of the spans that arrived before their transcript."""
    _place_each(db, recording, loose(db, recording))


def loose(db: Session, recording: Recording) -> Sequence[Span]:
    return db.exec(_quoted(recording).where(col(Span.start_line_id).is_(None))).all()


def place(
    span: Span, passage: TranscriptText, recording: Recording, source_ids: Collection[str] = ()
) -> None:
    context = span.prefix, span.suffix
    set_anchor(span, passage.find(span.quote, span.start, span.end, context, source_ids), recording)


def place_untimed(db: Session, span: Span, transcript: TranscriptText, recording: Recording) -> None:
    """An interview's file has no times, so a passage and its highlights take those of their words."""
    given, anchor = span.quote, _find_untimed(span, transcript)
    if anchor is None:
        return
    span.start, span.end = anchor.start, anchor.end
    set_anchor(span, anchor, recording)
    begin = transcript.offset(anchor.start_line_id, anchor.start_offset)
    alignment = None if given == anchor.quote else Alignment(given, anchor.quote)
    for highlight in db.exec(select(Span).where(Span.passage_id == span.id, Span.end == 0)).all():
        bounds = find_within(given, highlight)
        bounds = alignment.carry(*bounds) if alignment and bounds else bounds
        own = transcript.anchor(begin + bounds[0], begin + bounds[1]) if bounds else None
        highlight.start, highlight.end = (own or anchor).start, (own or anchor).end
        set_anchor(highlight, own, recording)


def _find_untimed(span: Span, transcript: TranscriptText) -> Anchor | None:
    """In the lines that the file names, or else word for word anywhere."""
    source_ids = span.extra.get("line_ids", [])
    named = [line for line in transcript.lines if line.source_id in source_ids]
    near = transcript.find(span.quote, named[0].start, named[-1].end) if named else None
    begin = transcript.text.find(span.quote)
    if begin < 0 or (near and near.quote.casefold() == span.quote.casefold()):
        return near
    return transcript.anchor(begin, begin + len(span.quote))


def find_within(text: str, span: Span) -> tuple[int, int] | None:
    """Where `text` has the span's very words, going by those either side if it has them twice."""

    def fit(place: tuple[int, int]) -> float:
        prefix, suffix = text[: place[0]][-CONTEXT_LENGTH:], text[place[1] :][:CONTEXT_LENGTH]
        return similarity(prefix, span.prefix) + similarity(suffix, span.suffix)

    matches = re.finditer(re.escape(span.quote), text) if span.quote else ()
    return max((match.span() for match in matches), key=fit, default=None)


def set_anchor(span: Span, anchor: Anchor | None, recording: Recording) -> None:
    if anchor is None:
        span.start_line_id = span.end_line_id = None
    else:
        span.sqlmodel_update(asdict(anchor) | {"start": span.start, "end": span.end})
    span.transcript_version = recording.transcript_version


def _quoted(recording: Recording) -> SelectOfScalar[Span]:
    return select(Span).where(Span.recording_id == recording.id, Span.quote != "")


def _place_each(db: Session, recording: Recording, spans: Sequence[Span]) -> None:
    if not spans:
        return
    passage = TranscriptText(lines_of(db, recording.id))
    for span in spans:
        if span.labels == [PASSAGE] and not span.end:
            place_untimed(db, span, passage, recording)
        elif span.end or not span.passage_id:
            place(span, passage, recording)
