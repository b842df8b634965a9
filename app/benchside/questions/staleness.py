"""Items whose span no longer says what they were made from."""

from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import ColumnElement
from sqlalchemy.orm import aliased
from sqlmodel import Session, and_, col, or_, select

from benchside.db.tables import IS_CURRENT, Item, Revision, Span


class StaleCause(StrEnum):
    DELETED = "deleted"
    GONE = "gone"  # the span's words have left the transcript
    REWORDED = "reworded"


@dataclass(frozen=True)
class StaleItem:
    cause: StaleCause
    item: Item
    span: Span

    def is_reworded_to(self, quote: str) -> bool:
        return self.cause == StaleCause.REWORDED and self.span.quote == quote


def of_recording(db: Session, recording_id: str) -> dict[str, StaleItem]:
    return among(db, col(Item.recording_id) == recording_id)


def among(db: Session, items: ColumnElement[bool]) -> dict[str, StaleItem]:
    """Map item ids to stale items. Nothing is stored, so an item recovers as soon as its words are back."""
    passage = aliased(Span)
    deleted = or_(col(Span.deleted_at).is_not(None), col(passage.deleted_at).is_not(None))
    # A span that came without its transcript is loose too, but has never had offsets.
    gone = and_(col(Span.start_line_id).is_(None), Span.quote != "", Span.end_offset > 0)
    query = (
        select(Item, Span, deleted, gone)
        .join(Span, col(Item.span_id) == Span.id)
        .outerjoin(passage, col(Span.passage_id) == passage.id)
        .join(Revision, IS_CURRENT)
        .where(items)
        .where(or_(deleted, gone, Revision.quote != Span.quote))
    )
    stale = {}
    for item, span, is_deleted, is_gone in db.exec(query):
        cause = StaleCause.DELETED if is_deleted else StaleCause.GONE if is_gone else StaleCause.REWORDED
        stale[item.id] = StaleItem(cause, item, span)
    return stale
