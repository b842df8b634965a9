"""Deciding on many items, or undoing that, in steps so short that nobody's save waits for the whole."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlmodel import Session, col, select, tuple_

from benchside.core.grouping import grouped
from benchside.core.wording import counted
from benchside.db import short_step
from benchside.db.tables import IS_CURRENT, Account, Item, ItemState, Recording, ReviewStep, Revision
from benchside.projects import activity
from benchside.questions import excluded_items, staleness
from benchside.questions.findings import recheck
from benchside.questions.review import units
from benchside.questions.review.changes import BulkChange, BulkDecision, describe
from benchside.questions.review.decisions import decide, hard_faults, is_broken, undo
from benchside.questions.review.steps import ItemSteps
from benchside.questions.review.units import ReviewUnit

STEP_SIZE = 50


@dataclass
class BulkResult:
    """The ids of the items in a bulk change. One that was already in the wanted state is in no list."""

    done: list[str] = field(default_factory=list)
    faulty: list[str] = field(default_factory=list)  # not accepted, for a hard fault
    stale: list[str] = field(default_factory=list)  # not accepted, since their spans have changed
    overtaken: list[str] = field(default_factory=list)  # someone else changed them first


def apply(db: Session, project_id: str, change_id: str, change: BulkChange, account: Account) -> BulkResult:
    """Each step commits, with its contrast sets whole. A change that is sent again does what is left.

    Items that the change cannot be applied to are left as they are, with their sets, and reported.
    """
    item_ids = _item_ids(db, change, account)
    query = select(Item.id, Recording).join(Recording).where(col(Item.id).in_(item_ids))
    found = db.exec(query.where(Recording.project_id == project_id).order_by(col(Item.id))).all()
    result, logged = BulkResult(), False
    for rows in grouped(found, lambda row: row[1].id).values():
        recording, left = rows[0][1], [id_ for id_, _ in rows]
        while left:
            with short_step(db):
                locked = units.lock(db, recording, left[:STEP_SIZE])
                if pending := [unit for unit in locked if not unit.has_step(change_id)]:
                    _apply_step(db, recording, pending, change_id, change, account, result)
                if not logged and any(unit.has_step(change_id) for unit in pending):
                    activity.log(db, account, project_id, describe(change, counted(len(item_ids), "item")))
                    logged = True
            result.done += [id_ for unit in locked if unit.has_step(change_id) for id_ in unit.ids]
            taken = {id_ for unit in locked for id_ in unit.ids}
            left = [id_ for id_ in left[STEP_SIZE:] if id_ not in taken]
    return result


def _item_ids(db: Session, change: BulkChange, account: Account) -> list[str]:
    """A set is sent under the id of one member, and counts as all of them."""
    if isinstance(change, BulkDecision):
        current = select(Item.id).join(Revision, IS_CURRENT)
        sets = select(Revision.contrast_set, Item.recording_id).join(Item, IS_CURRENT)
        sets = sets.where(col(Item.id).in_(change.stamps), col(Revision.contrast_set).is_not(None))
        in_sets = tuple_(col(Revision.contrast_set), col(Item.recording_id)).in_(sets.correlate(None))
        return list({*change.stamps, *db.exec(current.where(in_sets))})
    own = ReviewStep.change_id == change.change_id, ReviewStep.account_id == account.id
    return list(db.exec(select(ReviewStep.item_id).where(*own)))


def _apply_step(
    db: Session,
    recording: Recording,
    among: Sequence[ReviewUnit],
    change_id: str,
    change: BulkChange,
    account: Account,
    result: BulkResult,
) -> None:
    rejected_before = _rejected_ids(among)
    if isinstance(change, BulkDecision):
        decide(db, _decidable(db, among, change, result), change, change_id, account)
    else:
        undo(db, _undoable(among, change.change_id, result), change_id, account)
    if changed := rejected_before ^ _rejected_ids(among):
        recheck(db, recording, changed)


def _rejected_ids(among: Sequence[ReviewUnit]) -> set[str]:
    return {item.id for unit in among for item in unit.items if item.state == ItemState.REJECTED}


def _decidable(
    db: Session, among: Sequence[ReviewUnit], change: BulkDecision, result: BulkResult
) -> list[ItemSteps]:
    due = [unit for unit in among if not unit.is_all(change.decision)]
    accepting, decidable = change.decision == ItemState.ACCEPTED, []
    to_accept = [id_ for unit in due for id_ in unit.ids if accepting]
    faults, stale = hard_faults(db, to_accept), staleness.among(db, col(Item.id).in_(to_accept))
    excluded = excluded_items.of_current(db, {unit.items[0].recording_id for unit in due})
    for unit in due:
        if any(change.stamps.get(id_, unit.stamp) != unit.stamp for id_ in unit.ids):
            result.overtaken += unit.ids
        elif accepting and (any(id_ in faults or id_ in excluded for id_ in unit.ids) or is_broken(db, unit)):
            result.faulty += unit.ids
        elif any(id_ in stale for id_ in unit.ids):
            result.stale += unit.ids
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
