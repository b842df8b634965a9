"""Telling the votes that were cast without sight of another's. Agreement is measured on those alone."""

from collections.abc import Collection, Mapping, Sequence

from sqlmodel import Session, col, select

from benchside.core.grouping import grouped
from benchside.db.conditions import has_id
from benchside.db.tables import IS_CURRENT, Item, Review, Revision
from benchside.questions.review.units import ReviewUnit
from benchside.questions.review.votes import Tally


def completing_changes(db: Session, item_ids: Collection[str]) -> dict[str, set[str | None]]:
    """Map the items whose votes have been shown to the changes that first showed them."""
    query = select(Item.id, Review.change_id).join(Revision, IS_CURRENT).join(Review)
    rows = db.exec(query.where(has_id(Item.id, item_ids), col(Review.completes)))
    return {id_: {change for _, change in own} for id_, own in grouped(rows, lambda row: row[0]).items()}


def unseen(
    db: Session, seen: Sequence[tuple[ReviewUnit, str]], tallies: Mapping[str, Tally], account_id: str
) -> list[str]:
    """List the items on which the account has been shown no vote. Each unit comes with the stamp they saw.

    A vote that arrives after the last one needed is still independent, if its item was read before that.
    """
    completing = completing_changes(db, [id_ for unit, _ in seen for id_ in unit.ids])

    def was_shown(unit: ReviewUnit, stamp: str) -> bool:
        member = unit.members[0]
        if member.item.id not in completing:
            return tallies[member.item.id].is_complete
        read = member.step_of(stamp)
        known = member.steps[: read.number + 1] if read else []
        has_voted = any(
            step.account_id == account_id and step.version_before == step.version == member.item.version
            for step in member.steps
        )
        return has_voted or any(step.change_id in completing[member.item.id] for step in known)

    return [id_ for unit, stamp in seen if not was_shown(unit, stamp) for id_ in unit.ids]
