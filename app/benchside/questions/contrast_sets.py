"""Stored contrast sets. A set's id is on its members' revisions, so a release or a run keeps it too."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlmodel import Session, col, select

from benchside.analysis.contrast import SET_SIZE, broken_sets
from benchside.db.tables import IS_CURRENT, Item, Revision, new_id
from benchside.questions.findings import to_question
from benchside.questions.service import ItemRevision, RevisionFields, as_asked, revision_of


@dataclass(frozen=True)
class ContrastSet:
    id: str
    question: str
    options: list[str]
    places: list[ItemRevision | None]  # the member that each option is right for; a broken set may lack one
    members: list[ItemRevision]

    @property
    def ids(self) -> list[str]:
        return [each.item.id for each in self.members]

    @property
    def is_whole(self) -> bool:
        return not split_whole(self.members)[1]


def of_item(db: Session, item: Item) -> ContrastSet | None:
    """Lay out the item's set. In a broken one, a member whose answer is no option takes a free place."""
    found = members(db, item)
    first = found[0].revision
    if first.contrast_set is None:
        return None
    asked, unplaced = [*as_asked(*found[0])[0], "", ""][:SET_SIZE], list(found)
    places: list[ItemRevision | None] = []
    for option in asked:
        at = next((at for at, each in enumerate(unplaced) if each.revision.answer == option), None)
        places.append(None if at is None else unplaced.pop(at))
    places = [each or (unplaced.pop(0) if unplaced else None) for each in places]
    options = [each.revision.answer if each else text for each, text in zip(places, asked, strict=True)]
    return ContrastSet(first.contrast_set, first.question, options, places, found)


def members(db: Session, item: Item) -> list[ItemRevision]:
    """Return the item's set in the order of its options, or just the item if it is in none."""
    revision = revision_of(db, item)
    if revision.contrast_set is None:
        return [ItemRevision(item, revision)]
    query = select(Item, Revision).join(Revision, IS_CURRENT)
    query = query.where(
        Item.recording_id == item.recording_id, Revision.contrast_set == revision.contrast_set
    )
    return [
        ItemRevision(*row) for row in db.exec(query.order_by(col(Revision.answer_position), col(Item.id)))
    ]


def member_fields(set_id: str, question: str, options: Sequence[str], position: int) -> RevisionFields:
    """Every member shows the options in one order, so each letter is right once too."""
    return RevisionFields(
        contrast_set=set_id,
        question=question,
        answer=options[position],
        distractors=[*options[:position], *options[position + 1 :]],
        answer_position=position,
        caveat="",
    )


def new_set(question: str, answers: Sequence[str]) -> list[RevisionFields]:
    """Make the fields for each answer's item. The options' order must not depend on the clips'."""
    texts = sorted(answers)
    set_id, options = new_id(), random.Random("".join(texts)).sample(texts, SET_SIZE)
    return [member_fields(set_id, question, options, options.index(answer)) for answer in answers]


def split_whole(items: Iterable[ItemRevision]) -> tuple[list[ItemRevision], list[ItemRevision]]:
    """Return the items that can be used together, and then those whose set is not whole among them."""
    items = list(items)
    broken = broken_sets(to_question(*each) for each in items if each.revision.contrast_set)
    return (
        [each for each in items if each.item.id not in broken],
        [each for each in items if each.item.id in broken],
    )
