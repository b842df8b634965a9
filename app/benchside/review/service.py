from pydantic import BaseModel
from sqlmodel import Session, col, update

from benchside.accounts.models import Account
from benchside.analysis.options import all_differ
from benchside.errors import ConflictError, InputError
from benchside.questions.models import Item, ItemState, Revision
from benchside.questions.service import revision_of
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
    _advance(db, item, change.version, version=item.version + 1, state=ItemState.DRAFT)
    kept = old.model_dump(exclude={"id", "created_at"})
    db.add(Revision.model_validate(kept | wording | {"number": old.number + 1, "author_id": author.id}))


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
