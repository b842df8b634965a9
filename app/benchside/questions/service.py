from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, TypedDict, Unpack

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, func, or_, select, update

from benchside.analysis.options import ordered_options
from benchside.core.errors import ConflictError
from benchside.db import insert
from benchside.db.conditions import has_id, has_id_from
from benchside.db.tables import (
    IS_CURRENT,
    IS_STANDING,
    Candidate,
    Item,
    ItemState,
    Recording,
    Review,
    Revision,
)

# Imported items keep their file's order. The rest follow the recording.
IN_ORDER = (col(Item.position).nulls_last(), col(Revision.reference_start), col(Item.id))


class ItemRevision(NamedTuple):
    """An item with one of its revisions, usually the current one."""

    item: Item
    revision: Revision


class RevisionFields(TypedDict, total=False):
    """The fields in which a new revision may differ from the one before it."""

    question: str
    answer: str
    distractors: list[str]
    answer_position: int | None
    contrast_set: str | None
    rationale: str | None
    category: str | list[str]
    current_point: str | None
    cue: str
    caveat: str
    reason: str
    quote: str
    reference_start: float | None
    reference_end: float | None
    window_start: float | None
    window_end: float | None


def current(
    db: Session, recording_ids: Collection[str], states: Collection[ItemState]
) -> Sequence[ItemRevision]:
    query = (
        select(Item, Revision)
        .join(Revision, IS_CURRENT)
        .where(col(Item.recording_id).in_(recording_ids), col(Item.state).in_(states))
        .order_by(col(Item.recording_id), *IN_ORDER)
    )
    return [ItemRevision(*row) for row in db.exec(query)]


def counts_by_state(db: Session, project_id: str) -> Counter[str]:
    query = select(Item.state, func.count()).join(Recording).where(Recording.project_id == project_id)
    return Counter(dict(db.exec(query.group_by(Item.state)).all()))


def usable_states(*, drafts: bool) -> list[ItemState]:
    """Items in these states may be exported or evaluated."""
    return [ItemState.ACCEPTED, ItemState.DRAFT] if drafts else [ItemState.ACCEPTED]


def untouched_drafts(db: Session, scope: ColumnElement[bool]) -> set[str]:
    """Return the ids of the drafts that a model wrote and that nobody has edited or decided on."""
    reviewed = select(Review.id).where(Review.revision_id == Revision.id).exists()
    by_a_person = or_(col(Revision.author_id).is_not(None), reviewed)
    touched = select(Revision.id).where(Revision.item_id == Item.id, by_a_person).exists()
    is_models_draft = (Item.state == ItemState.DRAFT, col(Item.model).is_not(None))
    return set(db.exec(select(Item.id).where(scope, *is_models_draft, ~touched)))


def revision_of(db: Session, item: Item) -> Revision:
    return db.exec(select(Revision).where(Revision.item_id == item.id, Revision.number == item.version)).one()


def as_asked(item: Item, revision: Revision) -> tuple[list[str], int]:
    """Return the options in the order in which models and people see them, and the answer's index."""
    return ordered_options(item.key, revision.answer, revision.distractors, revision.answer_position)


def add(db: Session, item: Item, first: Revision) -> None:
    insert(db, item)
    insert(db, first)


def revise(
    db: Session, item: Item, based_on: int, author_id: str | None, **changes: Unpack[RevisionFields]
) -> Revision:
    """Make a new revision, unless a person has typed an earlier one again. Then the item goes back to it."""
    history = {each.number: each for each in db.exec(select(Revision).where(Revision.item_id == item.id))}
    fields = {
        **content_of(history[item.version]),
        **changes,
        "number": max(history) + 1,
        "author_id": author_id,
    }
    revision = Revision.model_validate(fields)
    if author_id and not revision.reason:
        others = (history[number] for number in sorted(history, reverse=True) if number != item.version)
        revision = next((each for each in others if content_of(each) == content_of(revision)), revision)
    make_current(db, item, based_on, revision.number)
    return revision if revision.number in history else insert(db, revision)


def content_of(revision: Revision) -> dict[str, Any]:
    return revision.model_dump(exclude={"id", "created_at", "number", "author_id", "reason"})


def make_current(db: Session, item: Item, based_on: int, number: int) -> None:
    """A decision belongs to the wording it was about, so the item is a draft again, with no votes.

    An earlier revision comes back as itself, with the answers and the screening results that it has.
    """
    unchanged = update(Item).where(col(Item.id) == item.id, col(Item.version) == item.version)
    moved = unchanged.values(version=number, state=ItemState.DRAFT)
    if based_on != item.version or not db.exec(moved).rowcount:
        raise ConflictError("This item has been edited since you opened it. Copy your changes, then reload.")
    end_votes(db, [item.id], "revised")


def end_votes(db: Session, item_ids: Collection[str], cause: str, *which: ColumnElement[bool]) -> None:
    """Stop counting the items' votes. Undoing the change whose id is the `cause` brings them back."""
    update_reviews(db, item_ids, IS_STANDING, *which, ended_by=cause)


def update_reviews(
    db: Session, item_ids: Collection[str], *which: ColumnElement[bool], **values: object
) -> None:
    revisions = select(Revision.id).where(has_id(Revision.item_id, item_ids))
    reviews = update(Review).where(has_id_from(Review.revision_id, revisions), *which)
    db.exec(reviews.values(values).execution_options(synchronize_session=False))


def candidates_of(db: Session, item_id: str) -> Sequence[Candidate]:
    query = select(Candidate).where(Candidate.item_id == item_id)
    return db.exec(query.order_by(col(Candidate.created_at))).all()


def add_candidate(db: Session, candidate: Candidate) -> None:
    add_candidates(db, candidate.item_id, [candidate])


def add_candidates(db: Session, item_id: str, candidates: Sequence[Candidate]) -> None:
    """A text that is a candidate already keeps its first source."""
    known = {each.text for each in candidates_of(db, item_id)}
    for candidate in candidates:
        if candidate.text not in known:
            known.add(candidate.text)
            db.add(candidate)
    db.flush()
