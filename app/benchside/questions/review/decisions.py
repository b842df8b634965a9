"""Deciding on items, and undoing changes to them."""

from collections.abc import Collection, Iterable, Sequence

from sqlmodel import Session, col, select, update

from benchside.analysis.checks import CHECKS
from benchside.analysis.contrast import broken_sets
from benchside.core.errors import InputError
from benchside.core.grouping import grouped
from benchside.core.text import normalise
from benchside.core.wording import required_text
from benchside.db.conditions import has_id
from benchside.db.tables import (
    Account,
    Finding,
    Item,
    ItemState,
    RejectionReason,
    Review,
    ReviewStep,
)
from benchside.questions import service as questions
from benchside.questions.findings import EXCLUDED, load_questions
from benchside.questions.review import decision_rows
from benchside.questions.review.changes import MAX_TEXT, BaseDecision
from benchside.questions.review.steps import ItemSteps
from benchside.questions.review.units import ReviewUnit

NOT_OVERRIDDEN = ("broken_set", EXCLUDED)


def hard_faults(db: Session, item_ids: Collection[str]) -> dict[str, list[Finding]]:
    """These are the faults that a reason can override. None overrides a broken set or an exclusion."""
    hard = [name for name, check in CHECKS.items() if check.hard and name not in NOT_OVERRIDDEN]
    query = select(Finding).where(has_id(Finding.item_id, item_ids), col(Finding.check).in_(hard))
    return grouped(db.exec(query), lambda finding: finding.item_id)


def in_broken_sets(db: Session, among: Iterable[ReviewUnit]) -> set[str]:
    """Findings would not do, since they leave out rejected members, which a decision brings back."""
    members = [item for unit in among if unit.is_set for item in unit.items]
    if not members:
        return set()
    recording_ids, chosen = {item.recording_id for item in members}, [item.id for item in members]
    return broken_sets(load_questions(db, recording_ids, list(ItemState), has_id(Item.id, chosen)))


def decide(
    db: Session,
    item_ids: Collection[str],
    decision: BaseDecision,
    change_id: str,
    account: Account,
    overridden: Sequence[str] = (),
) -> None:
    rejecting, note = decision.decision == ItemState.REJECTED, normalise(decision.note)
    if rejecting and decision.reason is None:
        raise InputError("Give a reason for rejecting it.")
    if note or overridden or (rejecting and decision.reason == RejectionReason.OTHER):
        note = required_text(note, "The reason", MAX_TEXT)
    reason = decision.reason if rejecting else None
    decision_rows.record(
        db, item_ids, change_id, account, decision.decision, reason=reason, note=note, overridden=overridden
    )


def undo(
    db: Session, undone: Sequence[tuple[ItemSteps, ReviewStep]], change_id: str, account: Account
) -> None:
    decided = [(each, step) for each, step in undone if step.version == step.version_before]
    for state, pairs in grouped(decided, lambda pair: pair[1].state_before).items():
        item_ids = [each.item.id for each, _ in pairs]
        decision_rows.record(db, item_ids, change_id, account, state, is_undo=True)
    for each, step in undone:
        if step.version != step.version_before:
            _undo_revision(db, each, step, change_id, account)
    steps = update(ReviewStep).where(has_id(ReviewStep.id, [step.id for _, step in undone]))
    db.exec(steps.values(stands=False).execution_options(synchronize_session="fetch"))


def _undo_revision(db: Session, each: ItemSteps, step: ReviewStep, change_id: str, account: Account) -> None:
    item, undo_step = each.item, each.begin(db, change_id, account)
    questions.make_current(db, item, item.version, step.version_before)
    undo_step.version, undo_step.stands, item.state = item.version, False, step.state_before
    if item.state != ItemState.DRAFT:
        revision = questions.revision_of(db, item)
        db.add(Review(revision_id=revision.id, account_id=account.id, decision=item.state, is_undo=True))
