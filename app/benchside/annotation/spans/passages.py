"""An interview's passages and highlights, as spans and as the rows of their file.

An imported span's `extra` holds the file's unknown keys, the file's own text for the span, and the quote that
this text became. So a passage that nobody has edited is exported exactly as it was imported.
"""

from collections.abc import Sequence
from typing import Any

from sqlmodel import Session, select

from benchside.annotation.spans import placement
from benchside.annotation.spans import service as spans
from benchside.annotation.spans.anchors import TranscriptText, text_around
from benchside.annotation.transcripts.service import lines_of
from benchside.core.text import normalise
from benchside.db import insert
from benchside.db.tables import HIGHLIGHT, PASSAGE, Recording, Span, SpanOrigin
from benchside.formats.interview import Highlight, InterviewPassage


def add_imported(db: Session, interview: Recording, rows: Sequence[InterviewPassage]) -> list[Span]:
    """Return the passages that were new. The others, and their highlights, stay as people have left them."""
    known = set(db.exec(select(Span.annotation_id).where(Span.recording_id == interview.id)))
    transcript, added = TranscriptText(lines_of(db, interview.id)), []
    for row in (row for row in rows if row.id not in known):
        passage = _new_span(interview, row.id, PASSAGE, row.text, unknown=row.extra, line_ids=[*row.line_ids])
        passage.reference_start, passage.reference_end = row.reference or (None, None)
        added.append(insert(db, passage))
        highlights = [insert(db, _new_highlight(interview, passage, row, each)) for each in row.highlights]
        placement.place_untimed(db, passage, transcript, interview)
        for span in (passage, *highlights):
            span.extra = span.extra | {"quote": span.quote}
    return added


def _new_span(interview: Recording, annotation_id: str, label: str, text: str, **extra: Any) -> Span:
    note = extra["unknown"].get("note")
    return Span(
        recording_id=interview.id,
        annotation_id=annotation_id,
        origin=SpanOrigin.IMPORT,
        labels=[label],
        quote=normalise(text),
        note=note if isinstance(note, str) else "",
        extra=extra | {"text": text},
    )


def _new_highlight(interview: Recording, passage: Span, row: InterviewPassage, highlight: Highlight) -> Span:
    name, start, end = f"{row.id}:{highlight.number}", highlight.start, highlight.end
    text = row.text[start:end]
    span = _new_span(interview, name, HIGHLIGHT, text, unknown=highlight.extra, bounds=[start, end])
    span.passage_id = passage.id
    span.prefix, span.suffix = text_around(row.text, start, end)
    return span


def rows_of(db: Session, interview: Recording, *, notes: bool = True) -> list[InterviewPassage]:
    """The passages, in the order in which they were made."""
    oldest_first = sorted(spans.agreed(db, interview.id), key=lambda span: span.created_at)
    transcript = TranscriptText(lines_of(db, interview.id))
    return [
        _to_row(
            passage, [span for span in oldest_first if span.passage_id == passage.id], transcript, notes=notes
        )
        for passage in oldest_first
        if passage.labels == [PASSAGE] and passage.quote
    ]


def _to_row(
    passage: Span, highlights: list[Span], transcript: TranscriptText, *, notes: bool
) -> InterviewPassage:
    untouched = all(
        not span.version and span.quote == span.extra.get("quote") for span in (passage, *highlights)
    )
    located = [
        (span, bounds)
        for span in highlights
        if (bounds := span.extra["bounds"] if untouched else _bounds(span, passage, transcript))
    ]
    if not untouched:
        located.sort(key=lambda pair: pair[1])
    start, end = passage.reference_start, passage.reference_end
    return InterviewPassage(
        id=passage.annotation_id,
        text=passage.extra["text"] if untouched else passage.quote,
        line_ids=_line_ids(passage, transcript, untouched=untouched),
        reference=None if start is None or end is None else (start, end),
        highlights=tuple(
            Highlight(begin, stop, int(span.annotation_id.rpartition(":")[2]), _other_keys(span, notes=notes))
            for span, (begin, stop) in located
        ),
        extra=_other_keys(passage, notes=notes),
    )


def _other_keys(span: Span, *, notes: bool) -> dict[str, Any]:
    """The imported file's unknown keys, and the note once a person has edited the span."""
    keys: dict[str, Any] = span.extra.get("unknown", {})
    if span.version and (span.note or keys.get("note")):
        return keys | {"note": span.note} if notes else {key: keys[key] for key in keys if key != "note"}
    return keys


def _bounds(highlight: Span, passage: Span, transcript: TranscriptText) -> tuple[int, int] | None:
    """The part of a highlight that lies within its passage, which is all that the file can hold."""
    if not (highlight.start_line_id and passage.start_line_id):
        return placement.find_within(passage.quote, highlight)
    begin = transcript.offset(highlight.start_line_id, highlight.start_offset)
    begin -= transcript.offset(passage.start_line_id, passage.start_offset)
    start, end = max(begin, 0), min(begin + len(highlight.quote), len(passage.quote))
    return (start, end) if start < end and passage.quote[start:end].strip() else None


def _line_ids(passage: Span, transcript: TranscriptText, *, untouched: bool) -> tuple[str, ...]:
    """An exported transcript's ids are its lines' positions."""
    end_ids = passage.start_line_id, passage.end_line_id
    ends = [line.position for line in transcript.lines if line.id in end_ids]
    covered = transcript.lines[ends[0] : ends[-1] + 1] if ends else []
    if not covered or (untouched and all(line.source_id == str(line.position) for line in covered)):
        return tuple(passage.extra.get("line_ids", ()))
    return tuple(str(line.position) for line in covered)
