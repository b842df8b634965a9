from sqlmodel import Session, select

from benchside.annotation.spans.anchors import Anchor
from benchside.annotation.spans.service import agreed
from benchside.annotation.transcripts.service import lines_of, to_transcript_line
from benchside.db.tables import Line, Span
from benchside.formats.labels import SUGGESTED_BY, LabelledSpan
from benchside.recordings import exclusions


def rows_of(db: Session, recording_id: str) -> list[LabelledSpan]:
    """The agreed spans, naming lines by the ids that an exported transcript gives them."""
    lines = db.exec(select(Line.id, Line.position).where(Line.recording_id == recording_id))
    positions: dict[str | None, int] = dict(lines.all())
    return [_to_labelled_span(span, positions) for span in agreed(db, recording_id)]


def shared_rows(db: Session, recording_id: str) -> list[LabelledSpan]:
    """The same, without the spans in excluded stretches."""
    rows, withheld = rows_of(db, recording_id), exclusions.withheld(db, recording_id)
    if not withheld:
        return rows
    return withheld.labelled(rows, list(map(to_transcript_line, lines_of(db, recording_id))))


def line_ids_of(bounds: Span | Anchor, positions: dict[str | None, int]) -> tuple[str, ...]:
    first, last = bounds.start_line_id, bounds.end_line_id
    return tuple(map(str, range(positions[first], positions[last] + 1))) if first else ()


def _to_labelled_span(span: Span, positions: dict[str | None, int]) -> LabelledSpan:
    labels, line_ids = tuple(span.labels), line_ids_of(span, positions)
    extra = span.extra | ({SUGGESTED_BY: span.suggested_by} if span.suggested_by else {})
    return LabelledSpan(
        span.annotation_id, span.start, span.end, labels, span.quote, line_ids, extra, span.note
    )
