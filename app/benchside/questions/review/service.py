"""Applying one reviewer's change to one item, whole and once."""

from sqlmodel import Session, col

from benchside.core.errors import ConflictError, InputError, NotFoundError
from benchside.core.wording import required_text
from benchside.db import fetch
from benchside.db.tables import Account, Candidate, CandidateSource, Comment, Item, ItemState, Recording
from benchside.projects import activity
from benchside.questions import service as questions
from benchside.questions import staleness, writer_context
from benchside.questions.findings import recheck
from benchside.questions.review import decisions, steps
from benchside.questions.review.changes import (
    MAX_TEXT,
    AddComment,
    AdoptQuote,
    Decision,
    ItemEdit,
    RestoreRevision,
    ReviewChange,
    Undo,
    describe,
)
from benchside.questions.review.steps import ItemSteps


def apply(db: Session, item: Item, change_id: str, change: ReviewChange, account: Account) -> None:
    recording = fetch(db, Recording, item.recording_id)
    item_steps = next(iter(steps.lock_items(db, recording, [item.id])), None)
    if item_steps is None:
        raise NotFoundError("This item has been deleted.")
    if item_steps.step_of(change_id) or db.get(Comment, change_id):
        return
    before = (item.version, item.state == ItemState.REJECTED)
    match change:
        case AddComment():
            text = required_text(change.text, "A comment", MAX_TEXT)
            db.add(Comment(id=change_id, item_id=item.id, account_id=account.id, text=text))
        case Decision():
            _decide(db, item_steps, change_id, change, account)
        case Undo():
            _undo(db, item_steps, change_id, change, account)
        case _:
            _revise(db, item_steps, change_id, change, account)
    if before != (item.version, item.state == ItemState.REJECTED):
        recheck(db, recording, [item.id])
        db.refresh(item)
    activity.log_on_item(db, account, item, describe(change))


def _decide(db: Session, item_steps: ItemSteps, change_id: str, change: Decision, account: Account) -> None:
    item = item_steps.item
    agrees = item.state == change.decision and item_steps.only_decided_since(change.stamp)
    if change.stamp != item_steps.stamp and not agrees:
        raise item_steps.conflict(db)
    faults = decisions.hard_faults(db, [item.id])[item.id] if change.decision == ItemState.ACCEPTED else []
    if unanswered := [fault.message for fault in faults if fault.check not in change.overrides]:
        raise InputError(f"{' '.join(unanswered)} Mend that, or accept it with a reason.")
    decisions.decide(db, [item_steps], change, change_id, account, sorted(fault.check for fault in faults))


def _undo(db: Session, item_steps: ItemSteps, change_id: str, change: Undo, account: Account) -> None:
    step = item_steps.step_of(change.change_id)
    if not step or not step.stands or step.account_id != account.id:
        raise ConflictError("That change is not yours to undo, or has been undone already.")
    if not item_steps.can_undo(step):
        raise item_steps.conflict(db)
    decisions.undo(db, [(item_steps, step)], change_id, account)


def _revise(
    db: Session,
    item_steps: ItemSteps,
    change_id: str,
    change: ItemEdit | AdoptQuote | RestoreRevision,
    account: Account,
) -> None:
    item = item_steps.item
    if change.stamp != item_steps.stamp:
        raise item_steps.conflict(db)
    step = item_steps.begin(db, change_id, account)
    match change:
        case ItemEdit():
            _edit(db, item, change, account)
        case AdoptQuote():
            _adopt(db, item, change, account)
        case RestoreRevision():
            if not 1 <= change.number < item.version:
                raise InputError(f"This item has no earlier revision {change.number}.")
            steps.restore_revision(db, item, change.number, account)
    step.version = item.version


def _edit(db: Session, item: Item, change: ItemEdit, author: Account) -> None:
    old = questions.revision_of(db, item)
    if len(change.options) != len(old.distractors) + 1:
        raise InputError(f"This item has {len(old.distractors) + 1} options.")

    def checked(text: str, what: str) -> str:
        """Imported wording that was not touched stays exactly as it is."""
        is_untouched = text in (old.question, old.answer, *old.distractors)
        return text if is_untouched else required_text(text, what, MAX_TEXT)

    question, answer = checked(change.question, "The question"), checked(change.options[0], "The answer")
    distractors = [checked(text, "A distractor") for text in change.options[1:]]
    # A caveat is about the options as they were. The checks judge the new ones.
    caveat = old.caveat if (answer, distractors) == (old.answer, old.distractors) else ""
    fields = questions.RevisionFields(
        question=question, answer=answer, distractors=distractors, caveat=caveat
    )
    questions.revise(db, item, item.version, author.id, **fields)
    for text in distractors:
        if change.offered and text not in old.distractors:
            questions.add_candidate(db, Candidate(item_id=item.id, source=CandidateSource.PERSON, text=text))


def _adopt(db: Session, item: Item, change: AdoptQuote, reviewer: Account) -> None:
    stale = staleness.among(db, col(Item.id) == item.id).get(item.id)
    if not stale or stale.cause != staleness.StaleCause.REWORDED or stale.span.quote != change.quote:
        raise ConflictError("The span has changed again since you opened this item.")
    fields = writer_context.fields_from_span(db, fetch(db, Recording, item.recording_id), stale.span)
    fields["reason"] = "Took its span’s new words"
    questions.revise(db, item, item.version, reviewer.id, **fields)
