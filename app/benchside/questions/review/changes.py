"""What the desk sends. `stamp` names the state of the item that the reviewer was looking at."""

import re
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from benchside.db.tables import ItemState, RejectionReason

MAX_TEXT = 2000
MAX_BULK = 500
_LOGGED_DECISION = re.compile(r"^(accepted|rejected)(?= (an item|a contrast set|[\d,]+ items?)$)")


class ItemEdit(BaseModel):
    kind: Literal["edit"]
    stamp: str
    question: str
    options: list[str]  # the answer first; a contrast set's come in the order in which they are asked
    offered: bool = False  # the new distractor joins the item's candidates


class AdoptQuote(BaseModel):
    """Base a stale item on what its span says now."""

    kind: Literal["adopt"]
    stamp: str
    quote: str


class RestoreRevision(BaseModel):
    kind: Literal["restore"]
    stamp: str
    number: int


class SwapMember(BaseModel):
    """Put another item in one of a contrast set's places."""

    kind: Literal["swap"]
    stamp: str
    place: int  # from 0
    incoming: str
    incoming_version: int


class BaseDecision(BaseModel):
    decision: ItemState
    reason: RejectionReason | None = None
    note: str = ""


class Decision(BaseDecision):
    kind: Literal["decide"]
    stamp: str
    overrides: list[str] = []  # the hard checks that `note` answers
    settles: bool = False  # it ends a disagreement, and is not one more vote


class AddComment(BaseModel):
    kind: Literal["comment"]
    text: str


class Undo(BaseModel):
    kind: Literal["undo"]
    change_id: str


class BulkDecision(BaseDecision):
    kind: Literal["decide"]
    stamps: dict[str, str] = Field(max_length=MAX_BULK)  # by item id


Revising = ItemEdit | AdoptQuote | RestoreRevision | SwapMember
ReviewChange = Annotated[Revising | Decision | AddComment | Undo, Field(discriminator="kind")]
BulkChange = Annotated[BulkDecision | Undo, Field(discriminator="kind")]


def describe(change: ReviewChange | BulkChange, what: str, needed: int) -> str:
    match change:
        case Decision(settles=True):
            return f"settled the votes on {what}"
        case Decision() | BulkDecision():
            verb = "put back" if change.decision == ItemState.DRAFT else change.decision
            return as_logged(f"{verb} {what}", needed)
        case AddComment():
            return f"commented on {what}"
        case SwapMember():
            return f"swapped a member of {what}"
        case Undo():
            return "undid a change in review"
    return f"edited {what}"


def as_logged(action: str, needed: int) -> str:
    """Where an item needs several reviewers, the activity log does not say which way anyone voted."""
    return _LOGGED_DECISION.sub("voted on", action) if needed > 1 else action
