"""Revising a contrast set. Every member gets a new revision, so they keep one wording and one state."""

from collections.abc import Sequence

from sqlmodel import Session, col, select

from benchside.analysis.contrast import SET_SIZE, overlap
from benchside.analysis.options import all_differ
from benchside.core.errors import ConflictError, InputError
from benchside.core.times import Period
from benchside.core.wording import clock
from benchside.db import fetch
from benchside.db.tables import Account, Item, Recording, Revision
from benchside.questions import contrast_sets, staleness, writer_context
from benchside.questions import service as questions
from benchside.questions.contrast_sets import ContrastSet
from benchside.questions.service import ItemRevision, RevisionFields


def clip_name(revision: Revision) -> str:
    return f"the clip at {clock(revision.window_start or revision.reference_start or 0)}"


def reword(
    db: Session, group: ContrastSet, question: str, options: Sequence[str], author: Account, reason: str = ""
) -> None:
    if len(group.members) > SET_SIZE:
        raise InputError("This set has more than three members, so it can only be rejected.")
    for position, member in enumerate(group.places):
        if member:
            fields = contrast_sets.member_fields(group.id, question, options, position)
            fields["reason"] = reason
            questions.revise(db, member.item, member.item.version, author.id, **fields)


def edit(db: Session, group: ContrastSet, question: str, options: Sequence[str], author: Account) -> None:
    if not all_differ(options) and all_differ(group.options):
        raise InputError("Each clip of a set needs an answer of its own, and two of these are the same.")
    reword(db, group, question, options, author)


def adopt(db: Session, group: ContrastSet, quote: str, reviewer: Account) -> None:
    """Base the stale member whose span now says `quote` on those words."""
    stale = staleness.among(db, col(Item.id).in_(group.ids)).values()
    found = next((each for each in stale if each.is_reworded_to(quote)), None)
    if found is None:
        raise ConflictError("The span has changed again since you opened this set.")
    old = questions.revision_of(db, found.item)
    fields = writer_context.fields_from_span(db, fetch(db, Recording, found.item.recording_id), found.span)
    start, end = fields["window_start"], fields["window_end"]
    if old.reference and old.reference.distance(Period(found.span.start, found.span.end)) <= 0:
        del fields["window_start"], fields["window_end"]  # the writer may have chosen this clip for its act
    elif start is not None and end is not None:
        others = (revision.window for item, revision in group.members if item.id != found.item.id)
        if any(overlap([Period(start, end), clip]) for clip in others if clip):
            raise InputError("That span has moved into another clip of this set. Swap one of them.")
    reason = RevisionFields(reason=f"Took the new words of {clip_name(old)}")
    for item, _ in group.members:
        changes = fields | reason if item.id == found.item.id else reason
        questions.revise(db, item, item.version, reviewer.id, **changes)


def ways_back(db: Session, item: Item, members: Sequence[ItemRevision]) -> dict[int, list[ItemRevision]]:
    """Map the numbers of the item's earlier revisions to what it and the rest of its set would go back to.

    Going back never takes an item into a set or out of one, and never to a time when a member was not in it.
    """
    revisions = db.exec(select(Revision).where(col(Revision.item_id).in_([each.item.id for each in members])))
    items = {each.item.id: each.item for each in members}
    history = [ItemRevision(items[revision.item_id], revision) for revision in revisions]
    in_set, ways = bool(members[0].revision.contrast_set), {}
    for own in history:
        is_earlier = own.item.id == item.id and own.revision.number != item.version
        if is_earlier and bool(own.revision.contrast_set) == in_set:
            together = _written_with(own, history) if in_set else [own]
            if len({each.revision.answer for each in together}) == len(members):
                ways[own.revision.number] = together
    return ways


def _written_with(own: ItemRevision, history: Sequence[ItemRevision]) -> list[ItemRevision]:
    """Find each member's revision with the same wording. Of several, the nearest in time is taken."""

    def wording(revision: Revision) -> object:
        return revision.contrast_set, revision.question, sorted([revision.answer, *revision.distractors])

    alike = [each for each in history if wording(each.revision) == wording(own.revision)]
    alike.sort(key=lambda each: abs(each.revision.created_at - own.revision.created_at), reverse=True)
    return list({each.item.id: each for each in [*alike, own]}.values())


def restore(db: Session, item: Item, number: int) -> None:
    others = select(Revision.number).where(Revision.item_id == item.id, Revision.number != item.version)
    if number not in db.exec(others).all():
        raise InputError(f"This item has no earlier revision {number}.")
    members = contrast_sets.members(db, item)
    together = ways_back(db, item, members).get(number)
    if together is None and members[0].revision.contrast_set:
        raise InputError(f"At revision {number} these clips were not a set. Swap a member instead.")
    if together is None:
        raise InputError(f"Revision {number} was part of a contrast set. Swap the item in from that set.")
    for member, revision in together:
        questions.make_current(db, member, member.version, revision.number)
