"""Counting the votes that stand on an item's present wording."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy
from sqlalchemy import ColumnElement, func
from sqlmodel import Session, and_, col, select, update

from benchside.core.grouping import grouped
from benchside.db.conditions import has_id
from benchside.db.tables import (
    IS_CURRENT,
    IS_STANDING,
    VOTER,
    Item,
    ItemState,
    Project,
    Recording,
    Review,
    Revision,
)

# To a reviewer, a draft that needs no vote from them is in one of these two states.
VOTED, SPLIT = "voted", "split"


@dataclass
class Tally:
    needed: int
    votes: dict[str, str] = field(default_factory=dict)  # each account's decision
    settlement: str | None = None

    @property
    def is_empty(self) -> bool:
        return not self.votes and not self.settlement

    @property
    def is_complete(self) -> bool:
        """Until then, nobody is shown another's vote."""
        return bool(self.settlement) or len(self.votes) >= self.needed

    @property
    def outcome(self) -> ItemState:
        decisions = {self.settlement} if self.settlement else set(self.votes.values())
        return ItemState(decisions.pop()) if self.is_complete and len(decisions) == 1 else ItemState.DRAFT

    @property
    def can_be_settled(self) -> bool:
        return bool(self.settlement) or (self.is_complete and self.outcome == ItemState.DRAFT)

    def state_for(self, reader_id: str, state: str) -> str:
        if state != ItemState.DRAFT or self.needed == 1:
            return state
        if not self.is_complete:
            return VOTED if reader_id in self.votes else state
        # The state may have been read just before the vote that decided the item.
        return SPLIT if self.outcome == ItemState.DRAFT else self.outcome


def needed_for(db: Session, recording_id: str) -> int:
    """A writer asks once it has locked the recording, so that no recount misses its change."""
    query = select(Project.reviewers_needed).join(Recording).where(Recording.id == recording_id)
    return db.exec(query).one()


def tallies(db: Session, scope: ColumnElement[bool], needed: int) -> defaultdict[str, Tally]:
    """By item id."""
    columns: list[Any] = [Item.id, VOTER, Review.decision, Review.settles]
    query = sqlalchemy.select(*columns).select_from(Item).join(Revision, IS_CURRENT).join(Review)
    found: defaultdict[str, Tally] = defaultdict(lambda: Tally(needed))
    db.flush()
    rows = db.connection().execute(query.where(scope, IS_STANDING).order_by(col(Review.created_at)))
    for item_id, voter, decision, settles in rows.all():
        if settles:
            found[item_id].settlement = decision
        else:
            found[item_id].votes[voter] = decision
    return found


def of_items(db: Session, item_ids: Collection[str], needed: int) -> defaultdict[str, Tally]:
    """Where one reviewer is enough, an item's state tells all, and nothing is read."""
    return tallies(db, has_id(Item.id, item_ids), needed) if needed > 1 else defaultdict(lambda: Tally(1))


def joint_state_for(reader_id: str, members: Iterable[tuple[Tally, str]]) -> str:
    """A set whose members disagree is waiting for a decision on the whole."""
    first, *others = {tally.state_for(reader_id, state) for tally, state in members}
    return ItemState.DRAFT if others else first


def is_in_state(state: str, reader_id: str, needed: int) -> ColumnElement[bool]:
    """`Tally.state_for` in SQL, for a query that has the item's current revision."""
    if needed == 1 or state in (ItemState.ACCEPTED, ItemState.REJECTED):
        return col(Item.state) == state
    standing = select(func.count(VOTER.distinct())).where(Review.revision_id == Revision.id, IS_STANDING)
    count, own = standing.scalar_subquery(), standing.where(reader_id == VOTER).scalar_subquery()
    waits = and_(count < needed, own > 0 if state == VOTED else own == 0)
    return and_(Item.state == ItemState.DRAFT, count >= needed if state == SPLIT else waits)


def store_states(db: Session, states: Mapping[str, ItemState]) -> None:
    for state, item_ids in grouped(states, states.__getitem__).items():
        changed = update(Item).where(has_id(Item.id, item_ids)).values(state=state)
        db.exec(changed.execution_options(synchronize_session="fetch"))
