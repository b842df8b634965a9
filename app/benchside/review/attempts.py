"""Answering before seeing the key."""

from pydantic import BaseModel
from sqlmodel import Session, select

from benchside.accounts.models import Account
from benchside.db import fetch, insert
from benchside.errors import ConflictError, InputError
from benchside.questions import service as questions
from benchside.questions.models import Item, Revision
from benchside.questions.service import as_asked
from benchside.recordings.models import Recording
from benchside.review import steps
from benchside.review.models import Attempt, Sighting


class Answer(BaseModel):
    version: int
    option: int  # its place among those shown, from 0


def attempt_at(db: Session, revision: Revision, account: Account) -> Attempt | None:
    own = select(Attempt).where(Attempt.revision_id == revision.id, Attempt.account_id == account.id)
    return db.exec(own).first()


def has_seen_key(db: Session, item: Item, account: Account) -> bool:
    own = select(Sighting).where(Sighting.item_id == item.id, Sighting.account_id == account.id)
    return db.exec(own).first() is not None


def note_sighting(db: Session, item: Item, account: Account) -> None:
    if not has_seen_key(db, item, account):
        insert(db, Sighting(item_id=item.id, account_id=account.id))


def answer(db: Session, item: Item, given: Answer, account: Account) -> None:
    """Only the first answer to a revision is kept."""
    steps.hold(db, fetch(db, Recording, item.recording_id), [item.id])
    if given.version != item.version:
        raise ConflictError("This item was reworded while you read it. Answer the new wording.")
    revision = questions.revision_of(db, item)
    options, _ = as_asked(item, revision)
    if given.option not in range(len(options)):
        raise InputError(f"Choose one of the {len(options)} options.")
    if not attempt_at(db, revision, account):
        attempt = Attempt(
            revision_id=revision.id,
            account_id=account.id,
            choice=options[given.option],
            correct=options[given.option] == revision.answer,
            counted=not has_seen_key(db, item, account),
        )
        insert(db, attempt)
