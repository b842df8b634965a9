"""Applying one reviewer's change to one item, or to the whole of its contrast set, and only once."""

from sqlmodel import Session, col, select

from benchside.core.errors import ConflictError, InputError, NotFoundError
from benchside.core.wording import required_text
from benchside.db import fetch
from benchside.db.tables import (
    Account,
    Candidate,
    CandidateSource,
    Comment,
    Item,
    ItemState,
    Recording,
    ReviewStep,
)
from benchside.projects import activity
from benchside.questions import contrast_sets, excluded_items, staleness, writer_context
from benchside.questions import service as questions
from benchside.questions.findings import recheck
from benchside.questions.review import decisions, set_edits, swaps, units, votes
from benchside.questions.review.changes import (
    MAX_TEXT,
    AddComment,
    AdoptQuote,
    Decision,
    ItemEdit,
    RestoreRevision,
    ReviewChange,
    Revising,
    SwapMember,
    Undo,
    describe,
)
from benchside.questions.review.steps import ItemSteps
from benchside.questions.review.units import ReviewUnit


def apply(db: Session, item: Item, change_id: str, change: ReviewChange, account: Account) -> None:
    recording = fetch(db, Recording, item.recording_id)
    locked = units.lock(db, recording, [item.id, *_also_changed(db, change)])
    unit = next((each for each in locked if item.id in each.ids), None)
    if unit is None:
        raise NotFoundError("This item has been deleted.")
    if unit.has_step(change_id) or db.get(Comment, change_id) is not None:
        return
    affected = [member for each in locked for member in each.members]
    before, needed = _checked_state(affected), votes.needed_for(db, recording.id)
    match change:
        case AddComment():
            text = required_text(change.text, "A comment", MAX_TEXT)
            db.add(Comment(id=change_id, item_id=item.id, account_id=account.id, text=text))
        case Decision():
            _decide(db, unit, change_id, change, account, needed)
        case Undo():
            _undo(db, locked, change_id, change, account, needed)
        case _:
            if not unit.is_as_seen(change.stamp, needed):
                raise unit.conflict(db, needed)
            questions.end_votes(db, [each.item.id for each in affected], change_id)
            begun = [(each.item, each.begin(db, change_id, account)) for each in affected]
            _revise(db, item, change, account)
            for revised, step in begun:
                step.version = revised.version
    if before != _checked_state(affected):
        recheck(db, recording, [each.item.id for each in affected])
        db.refresh(item)
    what = "a contrast set" if unit.is_set else "an item"
    activity.log_on_item(db, account, item, describe(change, what, needed))


def _also_changed(db: Session, change: ReviewChange) -> list[str]:
    """A swap, and so the undoing of one, reaches an item outside the set."""
    if isinstance(change, Undo):
        revised = ReviewStep.change_id == change.change_id, ReviewStep.version != ReviewStep.version_before
        return list(db.exec(select(ReviewStep.item_id).where(*revised)))
    return [change.incoming] if isinstance(change, SwapMember) else []


def _checked_state(items: list[ItemSteps]) -> list[tuple[int, bool]]:
    return [(each.item.version, each.item.state == ItemState.REJECTED) for each in items]


def _decide(
    db: Session, unit: ReviewUnit, change_id: str, change: Decision, account: Account, needed: int
) -> None:
    agrees = unit.is_all(change.decision) and unit.only_decided_since(change.stamp)
    if not unit.is_as_seen(change.stamp, needed) and not agrees:
        raise unit.conflict(db, needed)
    if change.settles:
        _check_settlement(db, unit, change, needed)
    faults = {}
    if change.decision == ItemState.ACCEPTED:
        if reason := excluded_items.of_current(db, [unit.items[0].recording_id]).get(unit.ids[0]):
            raise InputError(f"{reason.message} It cannot be accepted, whatever the reason.")
        if decisions.in_broken_sets(db, [unit]):
            raise InputError(
                "This set no longer has one clip for each option. Mend it by a swap, or reject it."
            )
        faults = {
            row.check: row.message for rows in decisions.hard_faults(db, unit.ids).values() for row in rows
        }
    if unanswered := [message for check, message in faults.items() if check not in change.overrides]:
        raise InputError(f"{' '.join(unanswered)} Mend that, or accept it with a reason.")
    decisions.decide(db, unit.ids, change, change_id, account, needed, sorted(faults))


def _check_settlement(db: Session, unit: ReviewUnit, change: Decision, needed: int) -> None:
    if change.decision == ItemState.DRAFT:
        raise InputError("Settle it by accepting or rejecting it.")
    tally = votes.of_items(db, unit.ids, needed)[unit.ids[0]]
    if not tally.can_be_settled:
        raise ConflictError("The votes on this are not split, so there is nothing to settle.")
    if tally.settlement not in (None, change.decision) and change.stamp != unit.stamp:
        raise ConflictError(f"This was settled as {tally.settlement} before your change arrived.")


def _undo(
    db: Session, affected: list[ReviewUnit], change_id: str, change: Undo, account: Account, needed: int
) -> None:
    undone = [
        (each, step) for unit in affected for each in unit.members if (step := each.step_of(change.change_id))
    ]
    if not undone or not all(step.stands and step.account_id == account.id for _, step in undone):
        raise ConflictError("That change is not yours to undo, or has been undone already.")
    possible = {each.item.id for each, step in undone if each.can_undo(step, needed)}
    for unit in affected:
        if not possible.issuperset(unit.ids):
            raise unit.conflict(db, needed)
    decisions.undo(db, undone, change_id, account, needed)


def _revise(db: Session, item: Item, change: Revising, account: Account) -> None:
    match change:
        case ItemEdit():
            _edit(db, item, change, account)
        case AdoptQuote():
            _adopt(db, item, change, account)
        case RestoreRevision():
            set_edits.restore(db, item, change.number)
        case SwapMember():
            group = swaps.set_of(db, item, change.place)
            swaps.swap(db, group, change.place, change.incoming, change.incoming_version, account)


def _edit(db: Session, item: Item, change: ItemEdit, author: Account) -> None:
    old, group = questions.revision_of(db, item), contrast_sets.of_item(db, item)
    old_options = group.options if group else [old.answer, *old.distractors]
    if len(change.options) != len(old_options):
        raise InputError(f"This item has {len(old_options)} options.")

    def checked(text: str, what: str) -> str:
        """Imported wording that was not touched stays exactly as it is."""
        return text if text in (old.question, *old_options) else required_text(text, what, MAX_TEXT)

    question = checked(change.question, "The question")
    if group:
        set_edits.edit(db, group, question, [checked(text, "An answer") for text in change.options], author)
        return
    answer = checked(change.options[0], "The answer")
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
    if group := contrast_sets.of_item(db, item):
        set_edits.adopt(db, group, change.quote, reviewer)
        return
    stale = staleness.among(db, col(Item.id) == item.id).get(item.id)
    if not stale or not stale.is_reworded_to(change.quote):
        raise ConflictError("The span has changed again since you opened this item.")
    fields = writer_context.fields_from_span(db, fetch(db, Recording, item.recording_id), stale.span)
    fields["reason"] = "Took its span’s new words"
    questions.revise(db, item, item.version, reviewer.id, **fields)
