"""Deciding on items, and undoing changes to them."""

from collections.abc import Collection, Iterable, Sequence

from sqlalchemy import ColumnElement, false, true
from sqlmodel import Session, col, select, update

from benchside.analysis.checks import CHECKS
from benchside.analysis.contrast import broken_sets
from benchside.core.errors import InputError
from benchside.core.grouping import grouped
from benchside.core.text import normalise
from benchside.core.wording import required_text
from benchside.db.conditions import equals_unindexed, has_id
from benchside.db.tables import (
    Account,
    Finding,
    Item,
    ItemState,
    RejectionReason,
    Review,
    ReviewStep,
    Revision,
)
from benchside.questions import service as questions
from benchside.questions.findings import EXCLUDED, load_questions
from benchside.questions.review import decision_rows, independence, votes
from benchside.questions.review.changes import MAX_TEXT, BaseDecision, BulkDecision, Decision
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
    decision: Decision | BulkDecision,
    change_id: str,
    account: Account,
    needed: int,
    overridden: Sequence[str] = (),
) -> dict[str, ItemState]:
    """Vote on the items, which the caller has locked with their sets. Return their new states."""
    rejecting, note = decision.decision == ItemState.REJECTED, normalise(decision.note)
    if rejecting and decision.reason is None:
        raise InputError("Give a reason for rejecting it.")
    if note or overridden or (rejecting and decision.reason == RejectionReason.OTHER):
        note = required_text(note, "The reason", MAX_TEXT)
    settles = isinstance(decision, Decision) and decision.settles
    is_vote = decision.decision != ItemState.DRAFT and not settles
    flags = _flags(db, item_ids, account, needed) if is_vote else {}
    questions.end_votes(db, item_ids, change_id, _replaced(decision, account, needed, settles=settles))
    decision_rows.record(
        db,
        item_ids,
        change_id,
        account,
        decision.decision,
        reason=decision.reason if rejecting else None,
        note=note,
        overridden=overridden,
        settles=settles,
        in_bulk=isinstance(decision, BulkDecision),
        flags=flags,
    )
    tallies = votes.of_items(db, item_ids, needed)
    states = {id_: tallies[id_].outcome if needed > 1 else decision.decision for id_ in item_ids}
    votes.store_states(db, states)
    return states


def _replaced(decision: BaseDecision, account: Account, needed: int, *, settles: bool) -> ColumnElement[bool]:
    """The votes that a decision ends. Where one reviewer is enough, it overturns those that differ."""
    own = equals_unindexed(Review.account_id, account.id)
    if settles:
        return col(Review.settles) == true()
    if needed == 1:
        return own | (col(Review.decision) != decision.decision)
    return own if decision.decision == ItemState.DRAFT else own & ~col(Review.settles)


def _flags(
    db: Session, item_ids: Collection[str], account: Account, needed: int
) -> dict[str, ColumnElement[bool]]:
    if needed == 1:
        return {"independent": decision_rows.is_first(account)}
    tallies = votes.of_items(db, item_ids, needed)
    completed = [id_ for id_, tally in tallies.items() if len({*tally.votes, account.id}) >= needed]
    return {
        "independent": has_id(Item.id, independence.unseen(db, item_ids, tallies, account.id)),
        "completes": has_id(Item.id, completed),
    }


def undo(
    db: Session, undone: Sequence[tuple[ItemSteps, ReviewStep]], change_id: str, account: Account, needed: int
) -> dict[str, ItemState]:
    """The steps are all of one change. Return the items' new states."""
    if not undone:
        return {}
    states = {each.item.id: step.state_before for each, step in undone}
    decided = [each.item.id for each, step in undone if step.version == step.version_before]
    for state, item_ids in grouped(decided, states.__getitem__).items():
        decision_rows.record(db, item_ids, change_id, account, state, is_undo=True)
    for each, step in undone:
        if step.version != step.version_before:
            _undo_revision(db, each, step, change_id, account)
    _take_back_votes(db, states, undone[0][1].change_id, change_id, needed)
    steps = update(ReviewStep).where(has_id(ReviewStep.id, [step.id for _, step in undone]))
    db.exec(steps.values(stands=False).execution_options(synchronize_session="fetch"))
    # The number of reviewers may have changed since, so the votes that are left are always counted.
    tallies = votes.tallies(db, has_id(Item.id, states), needed)
    to_count = set(tallies)
    if needed > 1:
        # With no vote left, an item goes back to how it was imported, unless that state came from others.
        voted_on = select(Item.id).where(has_id(Item.id, states), ~decision_rows.is_first(account))
        to_count.update(db.exec(voted_on))
    states |= {id_: tallies[id_].outcome for id_ in to_count}
    votes.store_states(db, states)
    return states


def _take_back_votes(
    db: Session, item_ids: Collection[str], undone_id: str, undo_id: str, needed: int
) -> None:
    """A vote that is undone in sight of the others still counts for agreement, which would otherwise rise."""
    shown = independence.once_complete(db, item_ids) if needed > 1 else ()
    counts: ColumnElement[bool] = false()
    if shown:
        revisions = select(Revision.id).where(has_id(Revision.item_id, shown))
        was_read = col(Review.unopened).is_not(True)
        counts = col(Review.independent) & was_read & col(Review.revision_id).in_(revisions)
    made = col(Review.change_id) == undone_id
    questions.update_reviews(db, item_ids, made, ended_by=undo_id, independent=counts)
    questions.update_reviews(db, item_ids, col(Review.ended_by) == undone_id, ended_by=None)


def _undo_revision(db: Session, each: ItemSteps, step: ReviewStep, change_id: str, account: Account) -> None:
    item, undo_step = each.item, each.begin(db, change_id, account)
    questions.make_current(db, item, item.version, step.version_before)
    undo_step.version, undo_step.stands, item.state = item.version, False, step.state_before
    if item.state != ItemState.DRAFT:
        revision = questions.revision_of(db, item)
        db.add(Review(revision_id=revision.id, account_id=account.id, decision=item.state, is_undo=True))
