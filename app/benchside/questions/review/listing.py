"""Many items at once for a script, with what the desk knows of each, in a fixed number of queries."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from benchside.core.grouping import grouped
from benchside.db.tables import (
    IS_CURRENT,
    IS_STANDING,
    Account,
    Finding,
    Item,
    ItemState,
    Review,
    ReviewStep,
    Revision,
)
from benchside.questions.review import human_answers, votes
from benchside.questions.review.steps import ItemSteps
from benchside.questions.review.units import joint_stamp
from benchside.questions.service import ItemRevision
from benchside.tasks.registry import UNANSWERED_TASKS


class ListedItem(NamedTuple):
    item: Item
    revision: Revision
    stamp: str
    findings: list[Finding] | None  # of its whole set; none while the key is hidden
    review_state: str | None  # as the reader has it; none where one reviewer is enough
    votes: list[tuple[Review, str | None]] | None  # with the voters' names, once all are in


def matching(
    recording_ids: Collection[str], stage: str | None = None, state: ItemState | None = None
) -> SelectOfScalar[str]:
    """The ids come in their own order. In the recording's, an item's place would tell when its answer is."""
    query = select(Item.id).where(col(Item.recording_id).in_(recording_ids))
    query = query.where(col(Item.task).not_in(UNANSWERED_TASKS)).order_by(col(Item.id))
    query = query.where(Item.group == stage) if stage else query
    return query.where(Item.state == state) if state else query


def in_review_state(
    query: SelectOfScalar[str], state: str, reader: Account, needed: int
) -> SelectOfScalar[str]:
    return query.join(Revision, IS_CURRENT).where(votes.is_in_state(state, reader.id, needed))


def read(
    db: Session,
    item_ids: Sequence[str],
    reader: Account,
    needed: int,
    *,
    with_keys: bool,
    opened: bool = False,
) -> list[ListedItem]:
    units = _units(db, item_ids)
    ids = {each.item.id for members in units for each in members}
    query = select(ReviewStep).where(col(ReviewStep.item_id).in_(ids)).order_by(col(ReviewStep.number))
    steps = grouped(db.exec(query), lambda step: step.item_id)
    faults = select(Finding).where(col(Finding.item_id).in_(ids)).order_by(col(Finding.check))
    findings = grouped(db.exec(faults) if with_keys else (), lambda finding: finding.item_id)
    if with_keys:
        human_answers.record_key_views(db, ids, reader, opened=opened)
    tallies = votes.of_items(db, ids, needed)
    shown = (
        _votes(db, [id_ for id_, tally in tallies.items() if tally.is_complete])
        if with_keys and tallies
        else {}
    )
    listed: dict[str, ListedItem] = {}
    for members in units:
        stamp = joint_stamp({item.id: ItemSteps(item, steps[item.id]).stamp for item, _ in members})
        found = [each for item, _ in members for each in findings[item.id]] if with_keys else None
        states = ((tallies[item.id], item.state) for item, _ in members)
        state = votes.joint_state_for(reader.id, states) if needed > 1 else None
        for item, revision in members:
            listed[item.id] = ListedItem(item, revision, stamp, found, state, shown.get(revision.id))
    return [listed[id_] for id_ in item_ids if id_ in listed]


def _votes(db: Session, item_ids: Collection[str]) -> dict[str, list[tuple[Review, str | None]]]:
    """By the id of the revision."""
    query = (
        select(Review, Account.name)
        .select_from(Review)
        .join(Revision)
        .outerjoin(Account, col(Account.id) == Review.account_id)
    )
    query = query.where(col(Revision.item_id).in_(item_ids), IS_STANDING).order_by(col(Review.created_at))
    return grouped(db.exec(query), lambda row: row[0].revision_id)


def record_key_views(db: Session, item_ids: Collection[str], reader: Account) -> None:
    """One member's key narrows down those of the rest of its set."""
    ids = [each.item.id for members in _units(db, item_ids) for each in members]
    human_answers.record_key_views(db, ids, reader)


def _units(db: Session, item_ids: Collection[str]) -> list[list[ItemRevision]]:
    """Each of the items by itself, or with the rest of its contrast set."""
    current = select(Item, Revision).join(Revision, IS_CURRENT)
    rows = db.exec(current.where(col(Item.id).in_(item_ids))).all()
    set_ids = {revision.contrast_set for _, revision in rows} - {None}
    in_sets = db.exec(current.where(col(Revision.contrast_set).in_(set_ids))) if set_ids else ()
    found = {item.id: ItemRevision(item, revision) for item, revision in (*rows, *in_sets)}
    units = grouped(
        found.values(), lambda each: (each.item.recording_id, each.revision.contrast_set or each.item.id)
    )
    wanted = set(item_ids)
    return [members for members in units.values() if any(each.item.id in wanted for each in members)]
