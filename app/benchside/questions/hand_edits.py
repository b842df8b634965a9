"""Which items have options that a person wrote or placed."""

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, select

from benchside.core.grouping import grouped
from benchside.db.tables import Item, Revision


def with_options_by_hand(db: Session, scope: ColumnElement[bool]) -> set[str]:
    """An option is the work of whoever made the first revision that has it."""
    edited = select(Revision.item_id).where(col(Revision.author_id).is_not(None)).correlate(None)
    query = select(Revision, Item.version).join(Item).where(scope, col(Item.id).in_(edited))
    histories = grouped(db.exec(query.order_by(col(Revision.number).desc())), lambda row: row[0].item_id)
    found = set()
    for item_id, history in histories.items():
        authors = {text: each.author_id for each, _ in history for text in (each.answer, *each.distractors)}
        current = next(each for each, version in history if each.number == version)
        if any(authors[text] for text in (current.answer, *current.distractors)):
            found.add(item_id)
    return found
