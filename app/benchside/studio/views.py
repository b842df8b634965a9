"""What the studio is sent. Rows are read as plain columns: building 15,000 objects would triple the wait."""

from typing import Any

from sqlalchemy import select
from sqlmodel import Session, col

from benchside.spans.editing import TextRange
from benchside.spans.models import Span
from benchside.transcripts.models import Line

_LINE = ("id", "speaker", "speaker_label", "text", "start", "end", "words")
_RANGE = tuple(TextRange.model_fields)
_SPAN = ("id", "version", "labels", "start", "end", "quote", "note", "deleted_at", *_RANGE)
_OF_INTERVIEWS = ("reference_start", "reference_end", "passage_id")


def lines(db: Session, recording_id: str) -> list[dict[str, Any]]:
    query = select(*(getattr(Line, name) for name in _LINE)).where(col(Line.recording_id) == recording_id)
    return [
        {"id": key, "speaker": label or speaker, "text": text, "start": start, "end": end, "words": words}
        for key, speaker, label, text, start, end, words in db.connection().execute(
            query.order_by(col(Line.position))
        )
    ]


def spans(db: Session, recording_id: str) -> list[dict[str, Any]]:
    """Deleted ones too, so that undoing can bring them back."""
    names = (*_SPAN, *_OF_INTERVIEWS)
    query = select(*(getattr(Span, name) for name in names))
    rows = db.connection().execute(
        query.where(col(Span.recording_id) == recording_id, col(Span.layer).is_(None))
    )
    return [span(dict(zip(names, row, strict=True))) for row in rows]


def span(row: dict[str, Any]) -> dict[str, Any]:
    text_range = {name: row[name] for name in _RANGE} if row["start_line_id"] else None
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
