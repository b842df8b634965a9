"""Answering before seeing the key."""

from pydantic import BaseModel
from sqlmodel import Session, select

from benchside.core.errors import ConflictError, InputError
from benchside.db import fetch, insert
from benchside.db.tables import Account, AnswerKeyView, HumanAnswer, Item, Recording, Revision
from benchside.projects import activity
from benchside.questions import service as questions
from benchside.questions.review import steps


class AnswerForm(BaseModel):
    version: int
    option: int  # its place among those shown, from 0


def find(db: Session, revision: Revision, account: Account) -> HumanAnswer | None:
    return db.exec(select(HumanAnswer).filter_by(revision_id=revision.id, account_id=account.id)).first()


def has_seen_key(db: Session, item: Item, account: Account) -> bool:
    query = select(AnswerKeyView).filter_by(item_id=item.id, account_id=account.id)
    return db.exec(query).first() is not None


def record_key_view(db: Session, item: Item, account: Account) -> None:
    if not has_seen_key(db, item, account):
        insert(db, AnswerKeyView(item_id=item.id, account_id=account.id))


def answer(db: Session, item: Item, form: AnswerForm, account: Account) -> None:
    """Only the first answer to a revision is kept."""
    steps.lock_items(db, fetch(db, Recording, item.recording_id), [item.id])
    if form.version != item.version:
        raise ConflictError("This item was reworded while you read it. Answer the new wording.")
    revision = questions.revision_of(db, item)
    options, _ = questions.as_asked(item, revision)
    if form.option not in range(len(options)):
        raise InputError(f"Choose one of the {len(options)} options.")
    if not find(db, revision, account):
        attempt = HumanAnswer(
            revision_id=revision.id,
            account_id=account.id,
            choice=options[form.option],
            correct=options[form.option] == revision.answer,
            counted=not has_seen_key(db, item, account),
        )
        insert(db, attempt)
    activity.log_on_item(db, account, item, "answered an item")
