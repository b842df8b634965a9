"""How far reviewers agreed, and how many items were accepted without being opened."""

from collections.abc import Collection
from typing import Any

import sqlalchemy
from pydantic import BaseModel
from sqlalchemy import ColumnElement, case, func
from sqlmodel import Session, col, select

from benchside.analysis.agreement import agreement_on
from benchside.core.grouping import grouped
from benchside.db.tables import IS_CURRENT, IS_STANDING, VOTER, Item, ItemState, Review, Revision

AGREEMENT_NOTE = (
    "It covers each reviewer’s first vote, cast without sight of another’s, on every item that has two or "
    "more, whether it was then accepted or not. A contrast set counts once. Settling changes none of them."
)


class ReviewerAgreement(BaseModel):
    items: int
    reviewers: int
    votes: int
    unopened_votes: int  # those of them that were cast in bulk, on an item that the voter had not opened
    agreeing: float  # the share of the items whose votes are all the same
    alpha: float | None

    @property
    def rows(self) -> list[tuple[str, str]]:
        return [
            ("Items", f"{self.items:,}"),
            ("Reviewers", f"{self.reviewers:,}"),
            ("Votes", f"{self.votes:,}"),
            ("Votes cast in bulk, unopened", f"{self.unopened_votes:,}"),
            ("Items on which all agree", f"{self.agreeing:.1%}"),
            ("Krippendorff’s α", "–" if self.alpha is None else f"{self.alpha:z.2f}"),
        ]


class Acceptances(BaseModel):
    """Each figure counts accepted items."""

    total: int = 0
    unopened: int = 0  # everyone who accepted it did so in bulk, without having opened it
    partly_unopened: int = 0  # some of them did
    unknown: int = 0  # an older version's record does not tell whether anyone opened it

    @property
    def rows(self) -> list[tuple[str, int]]:
        rare = {
            "In bulk, opened by only some who accepted": self.partly_unopened,
            "Not known whether opened": self.unknown,
        }
        usual = [
            ("All accepted items", self.total),
            ("In bulk, opened by nobody who accepted", self.unopened),
        ]
        return usual + [(name, count) for name, count in rare.items() if count]


class ReviewFigures(BaseModel):
    reviewers_needed: int
    agreement: ReviewerAgreement | None  # none unless an item has two independent votes
    accepted: Acceptances
    released: Acceptances  # all zero unless these are a release's figures

    @property
    def acceptance_rows(self) -> list[tuple[str, int, int]]:
        """Each way of accepting, with how many items were accepted so, and how many of those released."""
        released = dict(self.released.rows)
        return [(name, count, released.get(name, 0)) for name, count in self.accepted.rows]

    @classmethod
    def measure(
        cls, db: Session, recording_ids: Collection[str], needed: int, released_ids: Collection[str] = ()
    ) -> "ReviewFigures":
        scope = col(Item.recording_id).in_(recording_ids)
        accepted, released = _acceptances(db, scope, set(released_ids))
        return cls(
            reviewers_needed=needed, agreement=_agreement(db, scope), accepted=accepted, released=released
        )


def _agreement(db: Session, scope: ColumnElement[bool]) -> ReviewerAgreement | None:
    """Of an item's wordings, the first with two votes counts. Its voters may then have seen each other's."""
    compared = select(Review.revision_id).join(Revision).join(Item).where(scope, Review.independent)
    compared = compared.group_by(col(Review.revision_id)).having(func.count(VOTER.distinct()) > 1)
    columns: list[Any] = [Review.revision_id, Revision.item_id, Item.recording_id, Revision.contrast_set]
    columns += [VOTER.label("voter"), Review.decision, Review.unopened]
    query = sqlalchemy.select(*columns).select_from(Review).join(Revision).join(Item)
    query = query.where(col(Review.independent), col(Review.revision_id).in_(compared.correlate(None)))
    rows = db.connection().execute(query.order_by(col(Review.created_at))).all()
    first_wordings: dict[str, list[Any]] = {}
    for cast in grouped(rows, lambda row: row.revision_id).values():
        first_wordings.setdefault(cast[0].item_id, cast)
    units: dict[tuple[str, str], list[Any]] = {}
    for item_id, cast in first_wordings.items():
        first_votes = [own[0] for own in grouped(cast, lambda row: row.voter).values()]
        units.setdefault((cast[0].recording_id, cast[0].contrast_set or item_id), first_votes)
    if not units:
        return None
    votes = [vote for cast in units.values() for vote in cast]
    agreeing, alpha = agreement_on([[vote.decision for vote in cast] for cast in units.values()])
    return ReviewerAgreement(
        items=len(units),
        reviewers=len({vote.voter for vote in votes}),
        votes=len(votes),
        unopened_votes=sum(bool(vote.unopened) for vote in votes),
        agreeing=agreeing,
        alpha=alpha,
    )


def _acceptances(
    db: Session, scope: ColumnElement[bool], released_ids: set[str]
) -> tuple[Acceptances, Acceptances]:
    accepts = (col(Review.revision_id) == Revision.id) & IS_STANDING & (col(Review.decision) == Item.state)
    kinds = (col(Review.unopened).is_(True), col(Review.unopened).is_(False))
    columns: list[Any] = [
        Item.id,
        func.count(col(Review.id)),
        *(func.count(case((each, 1))) for each in kinds),
    ]
    query = sqlalchemy.select(*columns).join(Revision, IS_CURRENT).outerjoin(Review, accepts)
    query = query.where(scope, col(Item.state) == ItemState.ACCEPTED).group_by(col(Item.id))
    rows = db.connection().execute(query).all()

    def count(among: Collection[Any]) -> Acceptances:
        return Acceptances(
            total=len(among),
            unopened=sum(0 < unopened == votes for _, votes, unopened, _ in among),
            partly_unopened=sum(bool(unopened and opened) for _, _, unopened, opened in among),
            unknown=sum(not opened and unopened < votes for _, votes, unopened, opened in among),
        )

    return count(rows), count([row for row in rows if row[0] in released_ids])
