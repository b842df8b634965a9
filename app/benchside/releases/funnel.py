"""How many items got how far, from the draft to a release."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, select

from benchside.analysis.items import sorted_groups
from benchside.core.grouping import grouped
from benchside.db.tables import (
    IS_CURRENT,
    IS_STANDING,
    REJECTION_REASONS,
    Item,
    ItemState,
    RejectionReason,
    Review,
    Revision,
    Screening,
    ScreeningTest,
)

NO_REASON = "No reason was recorded"


@dataclass(frozen=True)
class Funnel:
    """Each figure counts items. More may be accepted than reviewed, since imports arrive accepted."""

    drafted: int  # every item, however it was made
    imported: int
    screened: int  # by a model, in any of their wordings
    reviewed: int  # a person's decision stands on the present wording
    accepted: int
    reasons: dict[str, int]  # the rejected items by the reason in words, the commonest first
    released: int
    released_unreviewed: int
    decided_by_model: int = 0  # and by no person since
    released_by_model: int = 0

    @property
    def rejected(self) -> int:
        return sum(self.reasons.values())


class Funnels(NamedTuple):
    total: Funnel
    by_stage: dict[str, Funnel]


def count(db: Session, recording_ids: Collection[str], released_ids: Collection[str] = ()) -> Funnels:
    """Count these recordings' items as they stand now. `released_ids` are the ids of a release's items."""
    in_scope, released = col(Item.recording_id).in_(recording_ids), set(released_ids)
    items = db.exec(select(Item.id, Item.group, Item.state, Item.model).where(in_scope)).all()
    revised = select(Revision.item_id).join(Item).where(in_scope)
    typed = set(db.exec(revised.where(Revision.number == 1, col(Revision.author_id).is_not(None))))
    is_test = col(Screening.test).in_([ScreeningTest.BLIND, ScreeningTest.VIDEO])
    screened = set(db.exec(revised.join(Screening).where(is_test)))
    imported = {id_ for id_, _, _, model in items if not model} - typed
    decisions = _decisions(db, recording_ids, IS_STANDING)
    of_models = _decisions(db, recording_ids, col(Review.model).is_not(None))
    by_model, reason_of = of_models.keys() - decisions.keys(), of_models | decisions

    def funnel(rows: Sequence[tuple[str, str, str, str | None]]) -> Funnel:
        states = {id_: state for id_, _, state, _ in rows}
        ids = set(states)
        rejections = (reason_of.get(id_) for id_ in ids if states[id_] == ItemState.REJECTED)
        reasons = Counter(each or NO_REASON for each in rejections)
        return Funnel(
            drafted=len(ids),
            imported=len(ids & imported),
            screened=len(ids & screened),
            reviewed=len(ids.intersection(decisions)),
            accepted=sum(state == ItemState.ACCEPTED for state in states.values()),
            reasons=dict(sorted(reasons.items(), key=lambda pair: (-pair[1], pair[0]))),
            released=len(ids & released),
            released_unreviewed=len((ids & released).difference(decisions)),
            decided_by_model=len(ids & by_model),
            released_by_model=len(ids & released & by_model),
        )

    stages = grouped(items, lambda row: row[1])
    return Funnels(funnel(items), {stage: funnel(stages[stage]) for stage in sorted_groups(set(stages))})


def _decisions(db: Session, recording_ids: Collection[str], which: ColumnElement[bool]) -> dict[str, str]:
    """Map each decided item's id to any reason, in words. Of several votes, the last gives the reason."""
    query = select(Item.id, Review.reason).join(Revision, IS_CURRENT).join(Review)
    query = query.where(col(Item.recording_id).in_(recording_ids), which, Review.decision == Item.state)
    decisions = db.exec(query.order_by(col(Review.created_at)))
    return {id_: REJECTION_REASONS[RejectionReason(reason)] if reason else "" for id_, reason in decisions}
