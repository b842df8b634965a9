from pydantic import BaseModel
from sqlmodel import Session, col, update

from benchside.accounts.models import Account
from benchside.analysis.options import all_differ
from benchside.db import fetch
from benchside.errors import ConflictError, InputError
from benchside.questions import staleness
from benchside.questions.models import Item, ItemState, Revision
from benchside.questions.service import revision_of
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
    """Make a new revision. A decision belongs to the wording it was about, so the item is a draft again."""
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
    db.add(_revised(db, item, change.version, author).sqlmodel_update(wording))


def adopt_quote(db: Session, item: Item, seen: Adoption, reviewer: Account) -> None:
    """Rest a stale item on what its span says now. That too makes a revision, which needs a decision."""
    stale = staleness.of(db, item.recording_id).get(item.id)
    if not stale or stale.cause != staleness.Cause.REWORDED or stale.span.quote != seen.quote:
        raise ConflictError("The span has changed since you opened this item. Reload to see it.")
    revision = _revised(db, item, seen.version, reviewer)
    base_on(revision, stale.span, fetch(db, Recording, item.recording_id))
    db.add(revision)


def _revised(db: Session, item: Item, based_on: int, author: Account) -> Revision:
    kept = revision_of(db, item).model_dump(exclude={"id", "created_at"})
    _advance(db, item, based_on, version=item.version + 1, state=ItemState.DRAFT)
    return Revision.model_validate(kept | {"number": kept["number"] + 1, "author_id": author.id})


def decide(db: Session, item: Item, choice: Decision, reviewer: Account) -> None:
    revision = revision_of(db, item)
    if choice.decision == ItemState.ACCEPTED and not all_differ([revision.answer, *revision.distractors]):
        raise InputError("Two of the options are the same. Reword one before accepting.")
    changes = item.state != choice.decision
    _advance(db, item, choice.version, state=choice.decision)
    if changes:
        db.add(Review(revision_id=revision.id, account_id=reviewer.id, decision=choice.decision))


def _advance(db: Session, item: Item, based_on: int, **values: object) -> None:
    unchanged = update(Item).where(col(Item.id) == item.id, col(Item.version) == item.version)
    if based_on != item.version or not db.exec(unchanged.values(**values)).rowcount:
        raise ConflictError("This item has been edited since you opened it. Copy your changes, then reload.")
