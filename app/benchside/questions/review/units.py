"""What the desk changes as one thing: an item by itself, or all the members of a contrast set."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sqlalchemy
from sqlmodel import Session, col, select

from benchside.core.errors import ConflictError
from benchside.core.grouping import grouped
from benchside.db.conditions import has_id
from benchside.db.tables import IS_CURRENT, Item, ItemState, Recording, ReviewStep, Revision
from benchside.questions.review import steps
from benchside.questions.review.steps import ItemSteps
from benchside.recordings.locks import lock_recording, lock_recordings


def joint_stamp(stamps: Mapping[str, str]) -> str:
    """Join items' stamps, given by id. A change is a step of every member, so after one they all agree."""
    ordered = [stamps[id_] for id_ in sorted(stamps)]
    return ordered[0] if len(set(ordered)) == 1 else "+".join(ordered)


@dataclass(frozen=True)
class ReviewUnit:
    members: list[ItemSteps]  # in the order of their ids
    is_set: bool

    @property
    def items(self) -> list[Item]:
        return [each.item for each in self.members]

    @cached_property
    def ids(self) -> list[str]:
        return [each.item.id for each in self.members]

    @property
    def stamp(self) -> str:
        return joint_stamp({each.item.id: each.stamp for each in self.members})

    def is_all(self, state: ItemState) -> bool:
        return all(item.state == state for item in self.items)

    def has_step(self, change_id: str) -> bool:
        return any(each.step_of(change_id) for each in self.members)

    def only_decided_since(self, seen_stamp: str) -> bool:
        seen = seen_stamp.split("+") if "+" in seen_stamp else [seen_stamp] * len(self.members)
        return len(seen) == len(self.members) and all(map(ItemSteps.only_decided_since, self.members, seen))

    def is_as_seen(self, seen_stamp: str, needed: int) -> bool:
        """Where several reviewers vote, another's vote changes nothing for this one."""
        return seen_stamp == self.stamp or (needed > 1 and self.only_decided_since(seen_stamp))

    def conflict(self, db: Session, needed: int) -> ConflictError:
        return self.members[0].conflict(db, "set" if self.is_set else "item", needed)


def lock(db: Session, recording: Recording, item_ids: Collection[str]) -> list[ReviewUnit]:
    """Load those of the items that belong to the recording, with their sets, and lock them until commit."""
    lock_recording(db, recording)
    current = select(Item.id, Revision.contrast_set).join(Revision, IS_CURRENT)
    current = current.where(Item.recording_id == recording.id)
    set_ids = dict(db.exec(current.where(col(Item.id).in_(item_ids))).all())
    if wanted := set(filter(None, set_ids.values())):
        set_ids.update(db.exec(current.where(col(Revision.contrast_set).in_(wanted))).all())
    return _units(steps.load_locked(db, set_ids), set_ids)


def lock_read_only(
    db: Session, recording_ids: Collection[str], item_ids: Collection[str]
) -> list[ReviewUnit]:
    """Like `lock`, but items and steps are bare columns, which load many times quicker than objects."""
    lock_recordings(db, recording_ids)
    set_id = select(Revision.contrast_set).where(IS_CURRENT).scalar_subquery().label("set_id")
    columns: list[Any] = [Item.id, Item.recording_id, Item.version, Item.state, set_id]
    query, connection = sqlalchemy.select(*columns).with_for_update(), db.connection()
    items: dict[str, Any] = {
        row.id: row for row in connection.execute(query.where(has_id(Item.id, item_ids))).all()
    }
    if sets := {(row.recording_id, row.set_id) for row in items.values() if row.set_id}:
        members = select(Revision.item_id).where(has_id(Revision.contrast_set, {id_ for _, id_ in sets}))
        rows = connection.execute(query.where(col(Item.id).in_(members))).all()
        items |= {row.id: row for row in rows if (row.recording_id, row.set_id) in sets}
    columns = [ReviewStep.id, ReviewStep.item_id, ReviewStep.number, ReviewStep.change_id, ReviewStep.stands]
    columns += [ReviewStep.version, ReviewStep.version_before, ReviewStep.state_before, ReviewStep.account_id]
    query = sqlalchemy.select(*columns).where(has_id(ReviewStep.item_id, items))
    step_rows: list[Any] = list(connection.execute(query.order_by(col(ReviewStep.number))).all())
    item_steps = grouped(step_rows, lambda step: step.item_id)
    loaded = [ItemSteps(item, item_steps[id_]) for id_, item in items.items()]
    return _units(loaded, {id_: item.set_id for id_, item in items.items()})


def _units(loaded: Iterable[ItemSteps], set_ids: Mapping[str, str | None]) -> list[ReviewUnit]:
    def unit_of(each: ItemSteps) -> tuple[str | None, str]:
        set_id = set_ids[each.item.id]
        return set_id, each.item.recording_id if set_id else each.item.id

    by_unit = grouped(sorted(loaded, key=lambda each: each.item.id), unit_of)
    return [ReviewUnit(members, is_set=bool(set_id)) for (set_id, _), members in by_unit.items()]
