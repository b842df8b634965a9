"""Putting another draft in the place of a contrast set's member, or in an empty place."""

from dataclasses import replace

from sqlmodel import Session, select

from benchside.analysis.contrast import SET_SIZE, kind_of, overlap
from benchside.analysis.items import CHOICE_TASK, STAGE1
from benchside.analysis.options import all_differ
from benchside.core.errors import ConflictError, InputError
from benchside.db.tables import Account, Item, ItemState, RejectionReason, Review, Revision
from benchside.questions import contrast_sets, excluded_items, staleness
from benchside.questions import service as questions
from benchside.questions.contrast_sets import ContrastSet
from benchside.questions.review import set_edits, steps
from benchside.questions.review.set_edits import clip_name
from benchside.questions.service import ItemRevision

LEFT_WITH_NOTHING = "Left its contrast set, with no question of its own to go back to"


def set_of(db: Session, item: Item, place: int) -> ContrastSet:
    group = contrast_sets.of_item(db, item)
    if group is None:
        raise InputError("This item is in no contrast set.")
    if place not in range(SET_SIZE):
        raise InputError("Choose one of the set's three clips.")
    return group


def offers(db: Session, group: ContrastSet, place: int) -> list[ItemRevision]:
    """List the drafts that could take this place. Answers of the same kind as those that stay come first."""
    recording_id = group.members[0].item.recording_id
    staying = [each.revision for at, each in enumerate(group.places) if each and at != place]
    answers = [text for at, text in enumerate(group.options) if at != place]
    stale, kinds = staleness.of_recording(db, recording_id), set(map(kind_of, answers))

    def fits(item: Item, revision: Revision) -> bool:
        if (item.group, item.task) != (STAGE1, CHOICE_TASK) or revision.contrast_set or item.id in stale:
            return False
        clip = revision.window
        apart = clip is not None and not any(overlap([clip, each.window]) for each in staying if each.window)
        return apart and all(all_differ([revision.answer, text]) for text in answers)

    drafts = [each for each in questions.current(db, [recording_id], [ItemState.DRAFT]) if fits(*each)]
    drafts = excluded_items.outside(db, drafts)
    return sorted(drafts, key=lambda each: kind_of(each.revision.answer) not in kinds)


def swap(
    db: Session, group: ContrastSet, place: int, incoming_id: str, version: int, author: Account
) -> None:
    incoming = next((each for each in offers(db, group, place) if each.item.id == incoming_id), None)
    if incoming is None or incoming.item.version != version:
        raise ConflictError("That item has changed, or does not fit this set. Choose again.")
    outgoing, places, options = group.places[place], list(group.places), list(group.options)
    places[place], options[place] = incoming, incoming.revision.answer
    reason = f"Swapped in {clip_name(incoming.revision)}"
    reason += f" for {clip_name(outgoing.revision)}" if outgoing else ""
    set_edits.reword(db, replace(group, places=places), group.question, options, author, reason)
    if outgoing:
        _leave(db, outgoing.item, author)


def _leave(db: Session, item: Item, account: Account) -> None:
    if own := _last_written(db, item):
        reason = f"Left its contrast set, and went back to revision {own.number}"
        questions.revise(db, item, item.version, account.id, **questions.content_of(own), reason=reason)
        return
    revision = questions.revise(
        db, item, item.version, account.id, contrast_set=None, answer_position=None, reason=LEFT_WITH_NOTHING
    )
    item.state = ItemState.REJECTED
    review = Review(revision_id=revision.id, account_id=account.id, decision=ItemState.REJECTED, settles=True)
    review.reason, review.note = RejectionReason.OTHER, "Swapped out of its contrast set."
    db.add(review)


def _last_written(db: Session, item: Item) -> Revision | None:
    """A revision that only kept a set's options on leaving it does not count, nor one that was undone."""
    query = select(Revision).where(Revision.item_id == item.id)
    by_number, item_steps = {each.number: each for each in db.exec(query)}, steps.of_item(db, item)
    revisions = [by_number[item.version]]
    while number := item_steps.based_on(revisions[-1].number):
        revisions.append(by_number[number])
    borrowed = [each.distractors for each in revisions if each.contrast_set]
    return next((each for each in revisions if each.distractors not in borrowed), None)
