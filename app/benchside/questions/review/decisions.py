"""Deciding, and undoing, for one item or for many."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlmodel import Session, col, select

from benchside.analysis.checks import CHECKS
from benchside.core.errors import InputError
from benchside.core.text import normalise
from benchside.core.wording import required_text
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
from benchside.questions.findings import recheck
from benchside.questions.review import steps
from benchside.questions.review.changes import MAX_TEXT, BaseDecision, BulkChange, BulkDecision, in_words
from benchside.questions.review.steps import ItemSteps


@dataclass
class BulkResult:
    """Of a bulk change, by item id. An item that was as wanted already is in none of these."""

    done: list[str] = field(default_factory=list)
    faulty: list[str] = field(default_factory=list)  # not accepted, for a hard fault
    overtaken: list[str] = field(default_factory=list)  # someone else changed them first


def hard_faults(db: Session, item_ids: Collection[str]) -> dict[str, list[Finding]]:
    hard = [name for name, check in CHECKS.items() if check.hard]
    query = select(Finding).where(col(Finding.item_id).in_(item_ids), col(Finding.check).in_(hard))
    found = defaultdict(list)
    for row in db.exec(query):
        found[row.item_id].append(row)
    return found


def decide(
    db: Session,
    trails: Sequence[ItemSteps],
    verdict: BaseDecision,
    change_id: str,
    account: Account,
    overridden: Sequence[str] = (),
) -> None:
    rejecting, note = verdict.decision == ItemState.REJECTED, normalise(verdict.note)
    if rejecting and verdict.reason is None:
        raise InputError("Give a reason for rejecting it.")
    if note or overridden or (rejecting and verdict.reason == RejectionReason.OTHER):
        note = required_text(note, "The reason", MAX_TEXT)
    for trail in trails:
        trail.begin(db, change_id, account)
        trail.item.state = verdict.decision
    reason = verdict.reason if rejecting else None
    _record(db, trails, account, reason=reason, note=note, overridden=list(overridden))


def undo(
    db: Session, undone: Sequence[tuple[ItemSteps, ReviewStep]], change_id: str, account: Account
) -> None:
    for trail, step in undone:
        own = trail.begin(db, change_id, account)
        if step.version != step.version_before:
            steps.restore_revision(db, trail.item, step.version_before, account)
        own.version, trail.item.state = trail.item.version, step.state_before
        own.stands = step.stands = False
    decided = [
        trail
        for trail, step in undone
        if step.version == step.version_before or step.state_before != ItemState.DRAFT
    ]
    _record(db, decided, account, is_undo=True)


def _record(db: Session, trails: Sequence[ItemSteps], account: Account, **details: Any) -> None:
    states = {trail.item.id: trail.item.state for trail in trails}
    revisions = select(Revision.id, Item.id).join(Item, IS_CURRENT).where(col(Item.id).in_(states))
    db.add_all(
        Review(revision_id=revision_id, account_id=account.id, decision=states[item_id], **details)
        for revision_id, item_id in db.exec(revisions).all()
    )


def apply_to_many(
    db: Session, project_id: str, change_id: str, change: BulkChange, account: Account
) -> BulkResult:
    """Items that it cannot be applied to are left as they are, and reported."""
    if isinstance(change, BulkDecision):
        item_ids = list(change.stamps)
    else:
        own = select(ReviewStep.item_id).where(
            ReviewStep.change_id == change.change_id, ReviewStep.account_id == account.id
        )
        item_ids = list(db.exec(own))
    outcome = BulkResult()
    for recording, trails in _by_recording(db, project_id, item_ids):
        fresh = [trail for trail in trails if not trail.step_of(change_id)]
        ignored = _rejected(fresh)
        if isinstance(change, BulkDecision):
            decide(db, _decidable(db, fresh, change, outcome), change, change_id, account)
        else:
            undo(db, _undoable(fresh, change.change_id, outcome), change_id, account)
        if moved := ignored ^ _rejected(fresh):
            recheck(db, recording, moved)
        outcome.done += [trail.item.id for trail in trails if trail.step_of(change_id)]
    activity.log(db, account, project_id, in_words(change))
    return outcome


def _by_recording(
    db: Session, project_id: str, item_ids: list[str]
) -> Iterator[tuple[Recording, list[ItemSteps]]]:
    holders = select(Item.recording_id).where(col(Item.id).in_(item_ids))
    query = select(Recording).where(Recording.project_id == project_id, col(Recording.id).in_(holders))
    for recording in db.exec(query.order_by(col(Recording.id))).all():
        yield recording, steps.lock_items(db, recording, item_ids)


def _rejected(trails: Sequence[ItemSteps]) -> set[str]:
    return {trail.item.id for trail in trails if trail.item.state == ItemState.REJECTED}


def _decidable(
    db: Session, trails: Sequence[ItemSteps], change: BulkDecision, outcome: BulkResult
) -> list[ItemSteps]:
    due = {trail.item.id: trail for trail in trails if trail.item.state != change.decision}
    overtaken = [id_ for id_, trail in due.items() if trail.stamp != change.stamps[id_]]
    faulty = hard_faults(db, due.keys() - overtaken) if change.decision == ItemState.ACCEPTED else {}
    outcome.overtaken += overtaken
    outcome.faulty += faulty
    return [trail for id_, trail in due.items() if id_ not in overtaken and id_ not in faulty]


def _undoable(
    trails: Sequence[ItemSteps], change_id: str, outcome: BulkResult
) -> list[tuple[ItemSteps, ReviewStep]]:
    # A revised item is left for the desk's own undo, which checks it again.
    due = [
        (trail, step)
        for trail in trails
        if (step := trail.step_of(change_id)) and step.stands and step.version == step.version_before
    ]
    outcome.overtaken += [trail.item.id for trail, step in due if not trail.can_undo(step)]
    return [(trail, step) for trail, step in due if trail.can_undo(step)]
