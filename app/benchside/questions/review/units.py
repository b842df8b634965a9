"""What the desk changes as one thing: an item by itself, or all the members of a contrast set."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from sqlmodel import Session, col, select

from benchside.core.errors import ConflictError
from benchside.core.grouping import grouped
from benchside.db.tables import IS_CURRENT, Item, ItemState, Recording, Revision
from benchside.questions.review import steps
from benchside.questions.review.steps import ItemSteps
from benchside.recordings.locks import lock_recording


def joint_stamp(stamps: Mapping[str, str]) -> str:
    """Join items' stamps, given by id. A change is a step of every member, so after one they all agree."""
    ordered = [stamps[id_] for id_ in sorted(stamps)]
    return ordered[0] if len(set(ordered)) == 1 else "+".join(ordered)


def joint_state(states: Iterable[ItemState]) -> ItemState:
    """A set whose members disagree is waiting for a decision on the whole."""
    first, *others = set(states)
    return ItemState.DRAFT if others else first


@dataclass(frozen=True)
class ReviewUnit:
    members: list[ItemSteps]  # in the order of their ids
    is_set: bool

    @property
    def items(self) -> list[Item]:
        return [each.item for each in self.members]

    @property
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

    def conflict(self, db: Session) -> ConflictError:
        return self.members[0].conflict(db, "set" if self.is_set else "item")


def lock(db: Session, recording: Recording, item_ids: Collection[str]) -> list[ReviewUnit]:
    """Load those of the items that belong to the recording, with their sets, and lock them until commit."""
    lock_recording(db, recording)
    current = select(Item.id, Revision.contrast_set).join(Revision, IS_CURRENT)
    current = current.where(Item.recording_id == recording.id)
    set_ids = dict(db.exec(current.where(col(Item.id).in_(item_ids))).all())
    if wanted := set(filter(None, set_ids.values())):
        set_ids.update(db.exec(current.where(col(Revision.contrast_set).in_(wanted))).all())
    items = sorted(steps.load_locked(db, set_ids), key=lambda each: each.item.id)
    by_unit = grouped(
        items, lambda each: (set_ids[each.item.id] or "", "" if set_ids[each.item.id] else each.item.id)
    )
    return [ReviewUnit(members, is_set=bool(set_id)) for (set_id, _), members in by_unit.items()]
