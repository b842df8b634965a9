"""Which spans an adjudicator has dealt with. One that is changed or deleted afterwards comes up again."""

from collections.abc import Sequence

from pydantic import BaseModel
from sqlmodel import Session, col, select

from benchside.core.errors import ConflictError, NotFoundError
from benchside.db.tables import Recording, Span


class Ruling(BaseModel):
    span_id: str
    version: str | None  # the version that was judged; None takes the ruling back


def apply(db: Session, recording: Recording, rulings: Sequence[Ruling]) -> None:
    named = col(Span.id).in_([ruling.span_id for ruling in rulings])
    spans = {span.id: span for span in db.exec(select(Span).where(Span.recording_id == recording.id, named))}
    for ruling in rulings:
        if not (span := spans.get(ruling.span_id)):
            raise NotFoundError("There is no such span.")
        if ruling.version is not None and ruling.version == span.settled_version:
            raise ConflictError("This difference was settled somewhere else first.")
        span.settled_version = ruling.version
