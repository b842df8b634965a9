"""Answering before seeing the key. In a contrast set, one member's key narrows down the others'."""

from collections.abc import Collection, Iterable

from pydantic import BaseModel
from sqlmodel import Session, col, select

from benchside.core.errors import ConflictError, InputError
from benchside.db import fetch, insert
from benchside.db.tables import Account, AnswerKeyView, HumanAnswer, Item, Recording, Revision
from benchside.projects import activity
from benchside.questions import contrast_sets
from benchside.questions import service as questions
from benchside.questions.review import units


class AnswerForm(BaseModel):
    version: int
    option: int  # its place among those shown, from 0


def find(db: Session, revisions: Iterable[Revision], account: Account) -> HumanAnswer | None:
    query = select(HumanAnswer).where(col(HumanAnswer.revision_id).in_([each.id for each in revisions]))
    return db.exec(query.filter_by(account_id=account.id)).first()


def seen_keys(db: Session, item_ids: Collection[str], account: Account) -> set[str]:
    query = select(AnswerKeyView.item_id).where(col(AnswerKeyView.item_id).in_(item_ids))
    return set(db.exec(query.where(AnswerKeyView.account_id == account.id)))


def record_key_views(
    db: Session, item_ids: Collection[str], account: Account, *, opened: bool = False
) -> None:
    """An item is `opened` when it is shown by itself, and not as a line of a list."""
    query = select(AnswerKeyView).where(col(AnswerKeyView.item_id).in_(item_ids))
    views = db.exec(query.where(AnswerKeyView.account_id == account.id)).all()
    for view in views:
        view.opened |= opened
    unseen = set(item_ids) - {view.item_id for view in views}
    db.add_all(AnswerKeyView(item_id=item_id, account_id=account.id, opened=opened) for item_id in unseen)
    db.flush()


def record_key_view(db: Session, item: Item, account: Account) -> None:
    record_key_views(db, [each.item.id for each in contrast_sets.members(db, item)], account)


def answer(db: Session, item: Item, form: AnswerForm, account: Account) -> None:
    """Only the first answer to a revision, or to any member of its set, is kept."""
    units.lock(db, fetch(db, Recording, item.recording_id), [item.id])
    if form.version != item.version:
        raise ConflictError("This item was reworded while you read it. Answer the new wording.")
    revision = questions.revision_of(db, item)
    options, _ = questions.as_asked(item, revision)
    if form.option not in range(len(options)):
        raise InputError(f"Choose one of the {len(options)} options.")
    members = contrast_sets.members(db, item)
    if not find(db, [each.revision for each in members], account):
        attempt = HumanAnswer(
            revision_id=revision.id,
            account_id=account.id,
            choice=options[form.option],
            correct=options[form.option] == revision.answer,
            counted=not seen_keys(db, [each.item.id for each in members], account),
        )
        insert(db, attempt)
    activity.log_on_item(db, account, item, "answered an item")
