from pydantic import BaseModel
from sqlmodel import Session

from benchside.accounts.models import Account
from benchside.analysis.options import all_differ
from benchside.db import fetch
from benchside.errors import ConflictError, InputError
from benchside.questions import staleness
from benchside.questions.models import Item, ItemState
from benchside.questions.service import advance, revise, revision_of
from benchside.questions.writing import base_on
from benchside.recordings.models import Recording
from benchside.review.models import Review
from benchside.wording import required

MAX_TEXT = 2000


class Edit(BaseModel):
    version: int
    question: str
    answer: str
    distractors: list[str]


class Decision(BaseModel):
    version: int
    decision: ItemState


class Adoption(BaseModel):
    version: int
    quote: str


def edit(db: Session, item: Item, change: Edit, author: Account) -> None:
    old = revision_of(db, item)
    if len(change.distractors) != len(old.distractors):
        raise InputError(f"This item has {len(old.distractors)} distractors.")
    wording = {
        "question": required(change.question, "The question", MAX_TEXT),
        "answer": required(change.answer, "The answer", MAX_TEXT),
        "distractors": [required(text, "A distractor", MAX_TEXT) for text in change.distractors],
    }
    if wording == old.model_dump(include=set(wording)):
        return
    revise(db, item, change.version, author.id, **wording)


def adopt_quote(db: Session, item: Item, seen: Adoption, reviewer: Account) -> None:
    """Rest a stale item on what its span says now. That too makes a revision, which needs a decision."""
    stale = staleness.of(db, item.recording_id).get(item.id)
    if not stale or stale.cause != staleness.Cause.REWORDED or stale.span.quote != seen.quote:
        raise ConflictError("The span has changed since you opened this item. Reload to see it.")
    revision = revise(db, item, seen.version, reviewer.id)
    base_on(revision, stale.span, fetch(db, Recording, item.recording_id))
    db.add(revision)


def decide(db: Session, item: Item, choice: Decision, reviewer: Account) -> None:
    revision = revision_of(db, item)
    if choice.decision == ItemState.ACCEPTED and not all_differ([revision.answer, *revision.distractors]):
        raise InputError("Two of the options are the same. Reword one before accepting.")
    changes = item.state != choice.decision
    advance(db, item, choice.version, state=choice.decision)
    if changes:
        db.add(Review(revision_id=revision.id, account_id=reviewer.id, decision=choice.decision))
