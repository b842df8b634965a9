"""What the desk sends. `stamp` names the state of the item that the reviewer was looking at."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from benchside.core.wording import counted
from benchside.db.tables import ItemState, RejectionReason

MAX_TEXT = 2000
MAX_BULK = 500


class ItemEdit(BaseModel):
    kind: Literal["edit"]
    stamp: str
    question: str
    options: list[str]  # the answer first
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


class BaseDecision(BaseModel):
    decision: ItemState
    reason: RejectionReason | None = None
    note: str = ""


class Decision(BaseDecision):
    kind: Literal["decide"]
    stamp: str
    overrides: list[str] = []  # the hard checks that `note` answers


class AddComment(BaseModel):
    kind: Literal["comment"]
    text: str


class Undo(BaseModel):
    kind: Literal["undo"]
    change_id: str


class BulkDecision(BaseDecision):
    kind: Literal["decide"]
    stamps: dict[str, str] = Field(max_length=MAX_BULK)  # by item id


ReviewChange = Annotated[
    ItemEdit | AdoptQuote | RestoreRevision | Decision | AddComment | Undo, Field(discriminator="kind")
]
BulkChange = Annotated[BulkDecision | Undo, Field(discriminator="kind")]


def describe(change: ReviewChange | BulkChange) -> str:
    match change:
        case Decision() | BulkDecision():
            verb = "put back" if change.decision == ItemState.DRAFT else change.decision
            what = counted(len(change.stamps), "item") if isinstance(change, BulkDecision) else "an item"
            return f"{verb} {what}"
        case AddComment():
            return "commented on an item"
        case Undo():
            return "undid a change in review"
    return "edited an item"
