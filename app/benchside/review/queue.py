from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sqlmodel import Session

from benchside.questions import service as questions
from benchside.questions import staleness
from benchside.questions.models import Item, ItemState
from benchside.questions.service import Current


@dataclass(frozen=True)
class Queue:
    """One recording's items, in the order they are reviewed."""

    entries: Sequence[Current]
    stale: dict[str, staleness.Stale]  # by item id

    @classmethod
    def of(cls, db: Session, recording_id: str) -> "Queue":
        return cls(questions.current(db, [recording_id], list(ItemState)), staleness.of(db, recording_id))

    @property
    def counts(self) -> Counter[str]:
        return Counter(str(item.state) for item, _ in self.entries)

    @property
    def doubtful(self) -> list[Item]:
        """Stale items that have not been rejected."""
        return [
            item for item, _ in self.entries if item.id in self.stale and item.state != ItemState.REJECTED
        ]

    def position(self, item: Item) -> int:
        return [entry.item.id for entry in self.entries].index(item.id)

    def next_draft(self, after: Item | None = None) -> Item | None:
        """The next item that waits for a decision, going round to the start."""
        begin = self.position(after) + 1 if after else 0
        rotated = (*self.entries[begin:], *self.entries[:begin])
        return next(
            (item for item, _ in rotated if item.state == ItemState.DRAFT and item is not after), None
        )
