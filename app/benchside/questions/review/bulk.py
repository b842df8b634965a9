"""Deciding on many items, or undoing that, in steps so short that nobody's save waits for the whole."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlmodel import Session, col, select

from benchside.core.grouping import grouped
from benchside.core.wording import counted
from benchside.db import fetch, short_step
from benchside.db.conditions import equals_unindexed, has_id
from benchside.db.tables import IS_CURRENT, Account, Item, ItemState, Recording, ReviewStep, Revision
from benchside.projects import activity
from benchside.questions import excluded_items, staleness
from benchside.questions.findings import recheck
from benchside.questions.review import units, votes
from benchside.questions.review.changes import BulkChange, BulkDecision, Undo, describe
from benchside.questions.review.decisions import decide, hard_faults, in_broken_sets, undo
from benchside.questions.review.steps import ItemSteps
from benchside.questions.review.units import ReviewUnit

STEP_SIZE, RECHECKED_STEP_SIZE = 500, 50


class _Target(NamedTuple):
    recording_id: str
    id: str
    needs_recheck: bool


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
    targets, result, logged = _targets(db, project_id, change, account), BulkResult(), False
    taken: set[str] = set()
    steps = list(_steps(targets))
    for step in steps:
        if not (item_ids := [each.id for each in step if each.id not in taken]):
            continue
        # The time until the next request is pause enough after the last step.
        with nullcontext() if step is steps[-1] else short_step(db):
            locked = units.lock_read_only(db, {each.recording_id for each in step}, item_ids)
            pending = []
            for unit in locked:
                if unit.has_step(change_id):
                    result.done += unit.ids
                else:
                    pending.append(unit)
            needed = votes.needed_for(db, step[0].recording_id)
            changed = _apply_step(db, pending, change_id, change, account, needed, result) if pending else []
            if changed and not logged:
                activity.log(db, account, project_id, describe(change, counted(len(targets), "item"), needed))
                logged = True
        result.done += changed
        taken.update(id_ for unit in locked for id_ in unit.ids)
    db.commit()
    return result


def _targets(db: Session, project_id: str, change: BulkChange, account: Account) -> list[_Target]:
    """A set is sent under the id of one member, and counts as all of them."""
    if isinstance(change, Undo):
        steps = select(Item.id, Item.recording_id, Item.state, ReviewStep.state_before).join(ReviewStep)
        own = ReviewStep.change_id == change.change_id, equals_unindexed(ReviewStep.account_id, account.id)
        rows = db.exec(steps.where(*own)).all()
    else:
        current = select(Item.id, Item.recording_id, Item.state, Revision.contrast_set).join(
            Revision, IS_CURRENT
        )
        sent = db.exec(current.where(has_id(Item.id, change.stamps))).all()
        found = {id_: (recording_id, state) for id_, recording_id, state, _ in sent}
        if sets := {(recording_id, set_id) for _, recording_id, _, set_id in sent if set_id}:
            members = db.exec(current.where(has_id(Revision.contrast_set, {id_ for _, id_ in sets})))
            found |= {id_: (own, state) for id_, own, state, set_id in members if (own, set_id) in sets}
        rows = [(id_, recording_id, state, change.decision) for id_, (recording_id, state) in found.items()]
    recordings = select(Recording.id).where(col(Recording.id).in_({row[1] for row in rows}))
    in_project = set(db.exec(recordings.where(Recording.project_id == project_id)))
    return sorted(
        _Target(recording_id, id_, _needs_recheck(state, wanted))
        for id_, recording_id, state, wanted in rows
        if recording_id in in_project
    )


def _needs_recheck(state: str, wanted: str) -> bool:
    """Rejected items are left out when items are compared with each other."""
    return (state == ItemState.REJECTED) != (wanted == ItemState.REJECTED)


def _steps(targets: Sequence[_Target]) -> Iterator[list[_Target]]:
    """Checking a recording's items again is slow, so each recording that needs it has steps of its own."""
    slow = {each.recording_id for each in targets if each.needs_recheck}
    for group in grouped(targets, lambda each: each.recording_id in slow and each.recording_id).values():
        size = RECHECKED_STEP_SIZE if group[0].recording_id in slow else STEP_SIZE
        for start in range(0, len(group), size):
            yield group[start : start + size]


def _apply_step(
    db: Session,
    among: Sequence[ReviewUnit],
    change_id: str,
    change: BulkChange,
    account: Account,
    needed: int,
    result: BulkResult,
) -> list[str]:
    """Return the ids of the items that were changed."""
    if isinstance(change, BulkDecision):
        due = _due(db, among, change.decision, account, needed)
        states = decide(db, _decidable(db, due, change, needed, result), change, change_id, account, needed)
    else:
        states = undo(db, _undoable(among, change.change_id, needed, result), change_id, account, needed)
    changed = [item for unit in among for item in unit.items if item.id in states]
    to_check = [item for item in changed if _needs_recheck(item.state, states[item.id])]
    for recording_id, items in grouped(to_check, lambda item: item.recording_id).items():
        recheck(db, fetch(db, Recording, recording_id), {item.id for item in items})
    return [item.id for item in changed]


def _due(
    db: Session, among: Sequence[ReviewUnit], decision: ItemState, account: Account, needed: int
) -> list[ReviewUnit]:
    """Leave out the units on which the decision would say nothing new."""
    tallies = votes.of_items(db, [id_ for unit in among for id_ in unit.ids], needed)

    def said(item: Item) -> str:
        tally = tallies[item.id]
        return item.state if tally.is_empty else tally.votes.get(account.id, ItemState.DRAFT)

    return [unit for unit in among if any(said(item) != decision for item in unit.items)]


def _decidable(
    db: Session, due: Sequence[ReviewUnit], change: BulkDecision, needed: int, result: BulkResult
) -> list[str]:
    faulty, stale, decidable = set[str](), set[str](), []
    if change.decision == ItemState.ACCEPTED:
        item_ids = [id_ for unit in due for id_ in unit.ids]
        excluded = excluded_items.of_current(db, {unit.items[0].recording_id for unit in due})
        faulty = {*hard_faults(db, item_ids), *excluded, *in_broken_sets(db, due)}
        stale = set(staleness.among(db, has_id(Item.id, item_ids)))
    for unit in due:
        seen = [change.stamps[id_] for id_ in unit.ids if id_ in change.stamps] or [unit.stamp]
        if not all(unit.is_as_seen(stamp, needed) for stamp in seen):
            result.overtaken += unit.ids
        elif not faulty.isdisjoint(unit.ids):
            result.faulty += unit.ids
        elif not stale.isdisjoint(unit.ids):
            result.stale += unit.ids
        else:
            decidable += unit.ids
    return decidable


def _undoable(
    among: Sequence[ReviewUnit], change_id: str, needed: int, result: BulkResult
) -> list[tuple[ItemSteps, ReviewStep]]:
    undoable = []
    for unit in among:
        # A revised item is left for the desk's own undo, which checks it again.
        due = [
            (each, step)
            for each in unit.members
            if (step := each.step_of(change_id)) and step.stands and step.version == step.version_before
        ]
        if len(due) == len(unit.members) and all(each.can_undo(step, needed) for each, step in due):
            undoable += due
        else:
            result.overtaken += [each.item.id for each, _ in due]
    return undoable
