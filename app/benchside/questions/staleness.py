"""Items whose span no longer says what they were made from."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Select
from sqlmodel import Session, and_, col, or_, select

from benchside.db.steps import table_of
from benchside.db.tables import IS_CURRENT, Item, Revision, Span

_PASSAGE = table_of(Span).alias("passage")
_ITS_SPAN, _ITS_PASSAGE = col(Item.span_id) == Span.id, col(Span.passage_id) == _PASSAGE.c.id
_DELETED = or_(col(Span.deleted_at).is_not(None), _PASSAGE.c.deleted_at.is_not(None))
# A span that came without its transcript is loose too, but has never had offsets.
_GONE = and_(col(Span.start_line_id).is_(None), Span.quote != "", Span.end_offset > 0)
IS_STALE = or_(_DELETED, _GONE, Revision.quote != Span.quote)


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


def with_spans(query: Select[Any]) -> Select[Any]:
    """Join what `IS_STALE` reads to a query of items and their current revisions."""
    return query.outerjoin(Span, _ITS_SPAN).outerjoin(_PASSAGE, _ITS_PASSAGE)


def of_recording(db: Session, recording_id: str) -> dict[str, StaleItem]:
    return among(db, col(Item.recording_id) == recording_id)


def among(db: Session, items: ColumnElement[bool]) -> dict[str, StaleItem]:
    """Map item ids to stale items. Nothing is stored, so an item recovers as soon as its words are back."""
    query = select(Item, Span, _DELETED, _GONE).join(Revision, IS_CURRENT).join(Span, _ITS_SPAN)
    query = query.outerjoin(_PASSAGE, _ITS_PASSAGE).where(items, IS_STALE)
    stale = {}
    for item, span, is_deleted, is_gone in db.exec(query):
        cause = StaleCause.DELETED if is_deleted else StaleCause.GONE if is_gone else StaleCause.REWORDED
        stale[item.id] = StaleItem(cause, item, span)
    return stale
