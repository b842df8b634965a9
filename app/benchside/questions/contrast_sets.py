"""Stored contrast sets. A set's id is on its members' revisions, so a release or a run keeps it too."""

import random
from collections.abc import Iterable, Sequence

from sqlmodel import Session, col, select

from benchside.analysis.contrast import SET_SIZE, broken_sets
from benchside.db.tables import IS_CURRENT, Item, Revision, new_id
from benchside.questions.findings import to_question
from benchside.questions.service import ItemRevision, RevisionFields, revision_of


def members(db: Session, item: Item) -> list[ItemRevision]:
    """Return the item's set in the order of its options, or just the item if it is in none."""
    revision = revision_of(db, item)
    if revision.contrast_set is None:
        return [ItemRevision(item, revision)]
    query = select(Item, Revision).join(Revision, IS_CURRENT)
    query = query.where(
        Item.recording_id == item.recording_id, Revision.contrast_set == revision.contrast_set
    )
    return [ItemRevision(*row) for row in db.exec(query.order_by(col(Revision.answer_position)))]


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
    """Make the fields for each answer's item. The options are shuffled out of the clips' order."""
    set_id, options = new_id(), random.Random("".join(answers)).sample(list(answers), SET_SIZE)
    return [member_fields(set_id, question, options, options.index(answer)) for answer in answers]


def split_whole(items: Iterable[ItemRevision]) -> tuple[list[ItemRevision], list[ItemRevision]]:
    """Return the items that can be used together, and then those whose set is not whole among them."""
    items = list(items)
    broken = broken_sets(to_question(*each) for each in items if each.revision.contrast_set)
    return (
        [each for each in items if each.item.id not in broken],
        [each for each in items if each.item.id in broken],
    )
