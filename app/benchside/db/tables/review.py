from enum import StrEnum

from sqlalchemy import UniqueConstraint, case, false, true
from sqlmodel import AutoString, Field, and_, col, func

from benchside.db.tables.base import DatedRow, belongs_to, json_list, refers_to
from benchside.db.tables.questions import ItemState


class RejectionReason(StrEnum):
    WRONG = "wrong"
    AMBIGUOUS = "ambiguous"
    GUESSABLE = "guessable"
    UNSEEN = "unseen"
    RECALL = "recall"
    UNCLEAR = "unclear"
    REPEAT = "repeat"
    OTHER = "other"


REJECTION_REASONS = {
    RejectionReason.WRONG: "The answer is wrong",
    RejectionReason.AMBIGUOUS: "A distractor is also true",
    RejectionReason.GUESSABLE: "It can be answered without the video",
    RejectionReason.UNSEEN: "The video does not show it",
    RejectionReason.RECALL: "It tests recall, not reasoning",
    RejectionReason.UNCLEAR: "The question is unclear",
    RejectionReason.REPEAT: "It repeats another item",
    RejectionReason.OTHER: "Another reason",
}


class Review(DatedRow, table=True):
    """One person's vote on one revision, or their taking one back."""

    revision_id: str = belongs_to("revision")
    account_id: str | None = refers_to("account")
    model: str | None = None  # set where a model decided, as in the demo. That is no vote
    decision: ItemState = Field(sa_type=AutoString)
    reason: RejectionReason | None = Field(default=None, sa_type=AutoString)
    note: str = ""  # what they added to the reason, or why they overrode
    overridden: list[str] = json_list()  # the hard checks that it was accepted in spite of
    is_undo: bool = False
    change_id: str | None = None  # as in its step
    ended_by: str | None = None  # the change that replaced it, so that undoing that brings it back
    settles: bool = False  # it decides the item, whatever the votes are
    independent: bool = False  # cast with no other vote on the revision in sight
    completes: bool = False  # the last of the several that were needed, after which all of them are shown
    unopened: bool | None = False  # cast in bulk by someone who had not opened the item; none if not known

    @property
    def is_standing(self) -> bool:
        """`IS_STANDING`, for a row that has been read."""
        return not (self.ended_by or self.is_undo or self.model or self.decision == ItemState.DRAFT)


VOTER = func.coalesce(Review.account_id, Review.id)  # a vote whose account has gone still counts, by itself
_STANDS = and_(
    col(Review.ended_by).is_(None),
    Review.decision != ItemState.DRAFT,
    ~col(Review.is_undo),
    col(Review.model).is_(None),
)
# Until it has analysed the table, PostgreSQL expects hardly any row to pass `IS NULL`, and so begins a join
# with every vote. It expects half of them to pass a `CASE`.
IS_STANDING = case((_STANDS, true()), else_=false())


class ReviewStep(DatedRow, table=True):
    """What one change in review did to one item: enough to undo it, and to recognise it if it is resent."""

    __tablename__ = "step"
    __table_args__ = (UniqueConstraint("item_id", "number"),)

    item_id: str = belongs_to("item")
    number: int
    change_id: str = Field(index=True)  # made by the browser; the steps of a bulk decision share one
    account_id: str | None = refers_to("account")
    version_before: int
    state_before: ItemState = Field(sa_type=AutoString)
    version: int
    stands: bool = True  # false once it is undone, and for an undo itself


class Comment(DatedRow, table=True):
    item_id: str = belongs_to("item")
    account_id: str | None = refers_to("account")
    text: str


class AnswerKeyView(DatedRow, table=True):
    """Records that a person has been shown an item's correct answer."""

    __tablename__ = "sighting"

    item_id: str = belongs_to("item")
    account_id: str = belongs_to("account")
    opened: bool = True  # false if they have only seen it in a list
    saw_votes: bool = False  # others' votes were open to them before the number of reviewers was raised


class HumanAnswer(DatedRow, table=True):
    """A person's first answer to a revision."""

    __tablename__ = "attempt"
    __table_args__ = (UniqueConstraint("revision_id", "account_id"),)

    revision_id: str = belongs_to("revision")
    account_id: str | None = refers_to("account")
    choice: str  # the option's text
    correct: bool
    counted: bool  # given before they had seen the key of any of the item's revisions
