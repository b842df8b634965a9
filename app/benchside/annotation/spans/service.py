from collections.abc import Sequence

from sqlalchemy import ColumnElement
from sqlmodel import Session, and_, col, func, select

from benchside.db.tables import IS_AGREED, Recording, Span
from benchside.projects.labels import current_names


def agreed(db: Session, recording_id: str) -> Sequence[Span]:
    """The spans that questions come from, in the order they are spoken."""
    query = select(Span).where(_is_agreed(recording_id))
    return db.exec(query.order_by(col(Span.start), col(Span.end), col(Span.id))).all()


def counts(db: Session, recording_id: str) -> tuple[int, int]:
    """How many agreed spans there are, and how many of them are loose."""
    loose = and_(Span.quote != "", col(Span.start_line_id).is_(None))
    return db.exec(select(func.count(), func.count().filter(loose)).where(_is_agreed(recording_id))).one()


def labelled(db: Session, recording: Recording, label: str) -> list[Span]:
    """The agreed spans with a label that the method relies on, such as GOAL, whatever it is called now."""
    name = current_names(db, recording.project_id).get(label)
    return [span for span in agreed(db, recording.id) if name in span.labels]


def _is_agreed(recording_id: str) -> ColumnElement[bool]:
    return and_(Span.recording_id == recording_id, IS_AGREED)
