"""Deciding on items, and undoing changes to them."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlmodel import Session, col, select

from benchside.analysis.checks import CHECKS
from benchside.core.errors import InputError
from benchside.core.grouping import grouped
from benchside.core.text import normalise
from benchside.core.wording import required_text
from benchside.db.tables import (
    IS_CURRENT,
    Account,
    Finding,
    Item,
    ItemState,
    RejectionReason,
    Review,
    ReviewStep,
    Revision,
)
from benchside.questions import contrast_sets
from benchside.questions import service as questions
from benchside.questions.findings import EXCLUDED
from benchside.questions.review.changes import MAX_TEXT, BaseDecision
from benchside.questions.review.steps import ItemSteps
from benchside.questions.review.units import ReviewUnit

NOT_OVERRIDDEN = ("broken_set", EXCLUDED)


def hard_faults(db: Session, item_ids: Collection[str]) -> dict[str, list[Finding]]:
    """These are the faults that a reason can override. None overrides `is_broken` or an exclusion."""
    hard = [name for name, check in CHECKS.items() if check.hard and name not in NOT_OVERRIDDEN]
    query = select(Finding).where(col(Finding.item_id).in_(item_ids), col(Finding.check).in_(hard))
    return grouped(db.exec(query), lambda finding: finding.item_id)


def is_broken(db: Session, unit: ReviewUnit) -> bool:
    """Findings would not do, since they leave out rejected members, which a decision brings back."""
    group = contrast_sets.of_item(db, unit.items[0]) if unit.is_set else None
    return group is not None and not group.is_whole


def decide(
    db: Session,
    items: Sequence[ItemSteps],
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
    for each in items:
        each.begin(db, change_id, account)
        each.item.state = decision.decision
    reason = decision.reason if rejecting else None
    _add_reviews(db, items, account, reason=reason, note=note, overridden=list(overridden))


def undo(
    db: Session, undone: Sequence[tuple[ItemSteps, ReviewStep]], change_id: str, account: Account
) -> None:
    for each, step in undone:
        undo_step = each.begin(db, change_id, account)
        if step.version != step.version_before:
            questions.make_current(db, each.item, each.item.version, step.version_before)
        undo_step.version, each.item.state = each.item.version, step.state_before
        undo_step.stands = step.stands = False
    decided = [
        each
        for each, step in undone
        if step.version == step.version_before or step.state_before != ItemState.DRAFT
    ]
    _add_reviews(db, decided, account, is_undo=True)


def _add_reviews(db: Session, items: Sequence[ItemSteps], account: Account, **details: Any) -> None:
    states = {each.item.id: each.item.state for each in items}
    revisions = select(Revision.id, Item.id).join(Item, IS_CURRENT).where(col(Item.id).in_(states))
    db.add_all(
        Review(revision_id=revision_id, account_id=account.id, decision=states[item_id], **details)
        for revision_id, item_id in db.exec(revisions).all()
    )
