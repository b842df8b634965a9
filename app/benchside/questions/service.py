from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlmodel import Session, and_, col, select

from benchside.db import insert
from benchside.questions.models import Item, ItemState, Revision

# Imported items keep their file's order. The rest follow the recording.
IN_ORDER = (col(Item.position).nulls_last(), col(Revision.reference_start), col(Item.id))


class Current(NamedTuple):
    """An item and what it says now."""

    item: Item
    revision: Revision


def current(db: Session, recording_ids: Collection[str], states: Collection[ItemState]) -> Sequence[Current]:
    query = (
        select(Item, Revision)
        .join(Revision, and_(Revision.item_id == Item.id, Revision.number == Item.version))
        .where(col(Item.recording_id).in_(recording_ids), col(Item.state).in_(states))
        .where(col(Item.deleted_at).is_(None))
        .order_by(col(Item.recording_id), *IN_ORDER)
    )
    return [Current(*row) for row in db.exec(query)]


def usable_states(*, drafts: bool) -> list[ItemState]:
    """What may be exported or evaluated."""
    return [ItemState.ACCEPTED, ItemState.DRAFT] if drafts else [ItemState.ACCEPTED]


def revision_of(db: Session, item: Item) -> Revision:
    return db.exec(select(Revision).where(Revision.item_id == item.id, Revision.number == item.version)).one()


def add(db: Session, item: Item, first: Revision) -> None:
    insert(db, item)
    insert(db, first)
