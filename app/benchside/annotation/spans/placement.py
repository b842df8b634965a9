"""Keeping spans on their words when the transcript changes. One that cannot be placed is left loose.

A span's times do not change when it is placed: its words were spoken then, and items are built on them.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import asdict

from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from benchside.annotation.spans.alignment import Alignment, similarity
from benchside.annotation.spans.anchors import Anchor, TranscriptText, text_around
from benchside.annotation.transcripts.service import lines_of
from benchside.db.tables import PASSAGE, Recording, Span, SpanOrigin
from benchside.formats.labels import LabelledSpan, derived_span_id, suggested_by
from benchside.projects.labels import current_names, renamed


def add_imported(db: Session, recording: Recording, labelled: Sequence[LabelledSpan]) -> list[Span]:
    """Add the spans that the recording lacks. One that it has is left as people have edited it."""
    if not labelled:
        return []
    known = known_ids(db, recording)
    current = current_names(db, recording.project_id)
    transcript, added = TranscriptText(lines_of(db, recording.id)), []
    for row in labelled:
        if row.id not in known:
            span = Span(
                recording_id=recording.id,
                annotation_id=row.id,
                origin=SpanOrigin.IMPORT,
                labels=renamed(row.labels, current),
                start=row.start,
                end=row.end,
                quote=row.text,
                extra=row.extra,
                suggested_by=suggested_by(row),
            )
            place(span, transcript, recording, row.line_ids)
            added.append(span)
    db.add_all(added)
    return added


def known_ids(db: Session, recording: Recording) -> set[str]:
    """Subtitles and ELAN keep no ids, so a span that comes back in them is known by what it says."""
    spans = db.exec(select(Span).where(Span.recording_id == recording.id)).all()
    agreed = [span for span in spans if not span.layer]
    derived = {derived_span_id(span.start, span.end, span.labels, span.quote) for span in agreed}
    return derived | {span.annotation_id for span in spans}


def place_all(db: Session, recording: Recording) -> None:
    """Find every span's words in a new transcript. Deleted spans count, since they can be brought back."""
    _place_each(db, recording, db.exec(_spans_with_quotes(recording)).all())


def place_loose(db: Session, recording: Recording) -> None:
    """Find the words of the spans that arrived before their transcript."""
    _place_each(db, recording, loose_spans(db, recording))


def loose_spans(db: Session, recording: Recording) -> Sequence[Span]:
    return db.exec(_spans_with_quotes(recording).where(col(Span.start_line_id).is_(None))).all()


def place(
    span: Span, transcript: TranscriptText, recording: Recording, source_ids: Collection[str] = ()
) -> None:
    context = span.prefix, span.suffix
    set_anchor(span, transcript.find(span.quote, span.start, span.end, context, source_ids), recording)


def place_untimed(db: Session, span: Span, transcript: TranscriptText, recording: Recording) -> None:
    """An interview's file has no times, so a passage and its highlights take those of their words."""
    imported_quote, anchor = span.quote, _find_untimed(span, transcript)
    if anchor is None:
        return
    span.start, span.end = anchor.start, anchor.end
    set_anchor(span, anchor, recording)
    begin = transcript.offset(anchor.start_line_id, anchor.start_offset)
    alignment = None if imported_quote == anchor.quote else Alignment(imported_quote, anchor.quote)
    for highlight in db.exec(select(Span).where(Span.passage_id == span.id, Span.end == 0)).all():
        bounds = find_within(imported_quote, highlight)
        bounds = alignment.map_range(*bounds) if alignment and bounds else bounds
        found = transcript.anchor(begin + bounds[0], begin + bounds[1]) if bounds else None
        highlight.start, highlight.end = (found or anchor).start, (found or anchor).end
        set_anchor(highlight, found, recording)


def _find_untimed(span: Span, transcript: TranscriptText) -> Anchor | None:
    """Look for the quote in the lines that the file names, or else word for word anywhere."""
    source_ids = span.extra.get("line_ids", [])
    named = [line for line in transcript.lines if line.source_id in source_ids]
    near = transcript.find(span.quote, named[0].start, named[-1].end) if named else None
    begin = transcript.text.find(span.quote)
    if begin < 0 or (near and near.quote.casefold() == span.quote.casefold()):
        return near
    return transcript.anchor(begin, begin + len(span.quote))


def find_within(text: str, span: Span) -> tuple[int, int] | None:
    """Find the span's exact quote in `text`. Among several matches, the text either side decides."""

    def context_similarity(bounds: tuple[int, int]) -> float:
        prefix, suffix = text_around(text, *bounds)
        return similarity(prefix, span.prefix) + similarity(suffix, span.suffix)

    matches = re.finditer(re.escape(span.quote), text) if span.quote else ()
    return max((match.span() for match in matches), key=context_similarity, default=None)


def set_anchor(span: Span, anchor: Anchor | None, recording: Recording) -> None:
    if anchor is None:
        span.start_line_id = span.end_line_id = None
    else:
        span.sqlmodel_update(asdict(anchor) | {"start": span.start, "end": span.end})
    span.transcript_version = recording.transcript_version


def _spans_with_quotes(recording: Recording) -> SelectOfScalar[Span]:
    return select(Span).where(Span.recording_id == recording.id, Span.quote != "")


def _place_each(db: Session, recording: Recording, spans: Sequence[Span]) -> None:
    if not spans:
        return
    transcript = TranscriptText(lines_of(db, recording.id))
    for span in spans:
        if span.labels == [PASSAGE] and not span.end:
            place_untimed(db, span, transcript, recording)
        elif span.end or not span.passage_id:
            place(span, transcript, recording)
