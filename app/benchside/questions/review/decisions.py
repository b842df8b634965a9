"""Deciding, and undoing, for one item or for many."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlmodel import Session, col, select

from benchside.analysis.checks import CHECKS
from benchside.core.errors import InputError
from benchside.core.grouping import grouped
from benchside.core.text import normalise
from benchside.core.wording import counted, required_text
from benchside.db.tables import (
    IS_CURRENT,
    Account,
    Finding,
    Item,
    ItemState,
    Recording,
    RejectionReason,
    Review,
    ReviewStep,
    Revision,
)
from benchside.projects import activity
from benchside.questions import contrast_sets
from benchside.questions.findings import recheck
from benchside.questions.review import steps, units
from benchside.questions.review.changes import MAX_TEXT, BaseDecision, BulkChange, BulkDecision, describe
from benchside.questions.review.steps import ItemSteps
from benchside.questions.review.units import ReviewUnit

BROKEN_SET = "broken_set"


@dataclass
class BulkResult:
    """The ids of the items in a bulk change. One that was already in the wanted state is in no list."""

    done: list[str] = field(default_factory=list)
    faulty: list[str] = field(default_factory=list)  # not accepted, for a hard fault
    overtaken: list[str] = field(default_factory=list)  # someone else changed them first


def hard_faults(db: Session, item_ids: Collection[str]) -> dict[str, list[Finding]]:
    """These are the faults that a reason can override. None overrides `is_broken`."""
    hard = [name for name, check in CHECKS.items() if check.hard and name != BROKEN_SET]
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
            steps.restore_revision(db, each.item, step.version_before, account)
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


def apply_to_many(
    db: Session, project_id: str, change_id: str, change: BulkChange, account: Account
) -> BulkResult:
    """Items that the change cannot be applied to are left as they are, with their sets, and reported."""
    if isinstance(change, BulkDecision):
        item_ids = list(change.stamps)
    else:
        query = select(ReviewStep.item_id).where(
            ReviewStep.change_id == change.change_id, ReviewStep.account_id == account.id
        )
        item_ids = list(db.exec(query))
    result = BulkResult()
    recording_ids = select(Item.recording_id).where(col(Item.id).in_(item_ids))
    affected = select(Recording).filter_by(project_id=project_id).where(col(Recording.id).in_(recording_ids))
    for recording in db.exec(affected.order_by(col(Recording.id))).all():
        locked = units.lock(db, recording, item_ids)
        pending = [unit for unit in locked if not unit.has_step(change_id)]
        rejected_before = _rejected_ids(pending)
        if isinstance(change, BulkDecision):
            decide(db, _decidable(db, pending, change, result), change, change_id, account)
        else:
            undo(db, _undoable(pending, change.change_id, result), change_id, account)
        if changed := rejected_before ^ _rejected_ids(pending):
            recheck(db, recording, changed)
        result.done += [id_ for unit in locked if unit.has_step(change_id) for id_ in unit.ids]
    count = len({*item_ids, *result.done})
    activity.log(db, account, project_id, describe(change, counted(count, "item")))
    return result


def _rejected_ids(among: Sequence[ReviewUnit]) -> set[str]:
    return {item.id for unit in among for item in unit.items if item.state == ItemState.REJECTED}


def _decidable(
    db: Session, among: Sequence[ReviewUnit], change: BulkDecision, result: BulkResult
) -> list[ItemSteps]:
    due = [unit for unit in among if not unit.is_all(change.decision)]
    accepting, decidable = change.decision == ItemState.ACCEPTED, []
    faults = hard_faults(db, [id_ for unit in due for id_ in unit.ids]) if accepting else {}
    for unit in due:
        if any(change.stamps.get(id_, unit.stamp) != unit.stamp for id_ in unit.ids):
            result.overtaken += unit.ids
        elif accepting and (any(id_ in faults for id_ in unit.ids) or is_broken(db, unit)):
            result.faulty += unit.ids
        else:
            decidable += unit.members
    return decidable


def _undoable(
    among: Sequence[ReviewUnit], change_id: str, result: BulkResult
) -> list[tuple[ItemSteps, ReviewStep]]:
    undoable = []
    for unit in among:
        # A revised item is left for the desk's own undo, which checks it again.
        due = [
            (each, step)
            for each in unit.members
            if (step := each.step_of(change_id)) and step.stands and step.version == step.version_before
        ]
        if len(due) == len(unit.members) and all(each.can_undo(step) for each, step in due):
            undoable += due
        else:
            result.overtaken += [each.item.id for each, _ in due]
    return undoable
