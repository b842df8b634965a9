"""What the desk sends. `stamp` names the state of the item that the reviewer was looking at."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from benchside.questions.models import ItemState
from benchside.review.models import Reason
from benchside.wording import counted

MAX_TEXT = 2000
MAX_BULK = 500


class Edit(BaseModel):
    kind: Literal["edit"]
    stamp: str
    question: str
    options: list[str]  # the answer first
    offered: bool = False  # the new distractor joins the item's candidates


class Adoption(BaseModel):
    """Rest a stale item on what its span says now."""

    kind: Literal["adopt"]
    stamp: str
    quote: str


class Restoration(BaseModel):
    kind: Literal["restore"]
    stamp: str
    number: int


class Verdict(BaseModel):
    decision: ItemState
    reason: Reason | None = None
    note: str = ""


class Decision(Verdict):
    kind: Literal["decide"]
    stamp: str
    overrides: list[str] = []  # the hard checks that `note` answers


class Remark(BaseModel):
    kind: Literal["comment"]
    text: str


class Undo(BaseModel):
    kind: Literal["undo"]
    change_id: str


class BulkDecision(Verdict):
    kind: Literal["decide"]
    stamps: dict[str, str] = Field(max_length=MAX_BULK)  # by item id


Change = Annotated[Edit | Adoption | Restoration | Decision | Remark | Undo, Field(discriminator="kind")]
BulkChange = Annotated[BulkDecision | Undo, Field(discriminator="kind")]


def in_words(change: Change | BulkChange) -> str:
    match change:
        case Decision() | BulkDecision():
            verb = "put back" if change.decision == ItemState.DRAFT else change.decision
            what = counted(len(change.stamps), "item") if isinstance(change, BulkDecision) else "an item"
            return f"{verb} {what}"
        case Remark():
            return "commented on an item"
        case Undo():
            return "undid a change in review"
    return "edited an item"
