"""Keeping reviewers from overwriting each other, and taking changes back."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

from sqlmodel import Session, col, select

from benchside.core.errors import ConflictError
from benchside.core.grouping import grouped
from benchside.db.tables import Account, Item, ReviewStep


def stamp(version: int, last_change_id: str | None) -> str:
    """Name the state of an item by the last change to this version, or by the version if there is none.

    A browser knows the stamp that its change will give, so it can make the next one without waiting. With a
    count, two browsers could reach the same stamp by different changes.
    """
    return last_change_id or f"v{version}"


@dataclass
class ItemSteps:
    """An item and its steps, oldest first."""

    item: Item
    steps: list[ReviewStep]

    @property
    def last(self) -> ReviewStep | None:
        """This is None if a job has revised the item since its last step."""
        return self.steps[-1] if self.steps and self.steps[-1].version == self.item.version else None

    @property
    def stamp(self) -> str:
        return stamp(self.item.version, self.last.change_id if self.last else None)

    def step_of(self, change_id: str) -> ReviewStep | None:
        return next((step for step in self.steps if step.change_id == change_id), None)

    def only_decided_since(self, seen_stamp: str) -> bool:
        step = self.step_of(seen_stamp)
        return step.version == self.item.version if step else seen_stamp == stamp(self.item.version, None)

    def can_undo(self, step: ReviewStep, needed: int) -> bool:
        """A step can be undone only when every later step has been, apart from other people's votes."""
        since = self.steps[step.number :]
        unbroken = all(one.version == other.version_before for one, other in pairwise(since))
        later = (
            each
            for each in since[1:]
            if needed == 1 or each.account_id == step.account_id or each.version != each.version_before
        )
        return unbroken and self.last is not None and not any(each.stands for each in later)

    def based_on(self, number: int) -> int:
        """A revision is made from the one before it, unless the item had gone back to another."""
        highest, base = 0, number - 1
        for step in self.steps:
            highest = max(highest, step.version_before, step.version)
            if highest == number - 1:
                base = step.version
        return base

    @property
    def returns(self) -> list[ReviewStep]:
        """The steps that took the item to a revision that it had had before."""
        highest, found = 0, []
        for step in self.steps:
            highest = max(highest, step.version_before)
            if step.version_before != step.version <= highest:
                found.append(step)
            highest = max(highest, step.version)
        return found

    def begin(self, db: Session, change_id: str, account: Account) -> ReviewStep:
        """Record the item's state before a change. A change that revises it must set the step's `version`."""
        step = ReviewStep(
            item_id=self.item.id,
            number=len(self.steps),
            change_id=change_id,
            account_id=account.id,
            version_before=self.item.version,
            state_before=self.item.state,
            version=self.item.version,
        )
        db.add(step)
        self.steps.append(step)
        return step

    def conflict(self, db: Session, what: str, needed: int) -> ConflictError:
        """Where several reviewers vote, only an edit is a conflict, and no vote is told."""
        step = self.last
        if step and needed > 1:
            edits = [each for each in self.steps if each.version != each.version_before]
            step = edits[-1] if edits and edits[-1].version == self.item.version else None
        who = db.get(Account, step.account_id) if step and step.account_id else None
        if not step or not who:
            return ConflictError(f"This {what} was rewritten before your change arrived.")
        if step.version != step.version_before:
            return ConflictError(f"{who.name} edited this {what} before your change arrived.")
        return ConflictError(
            f"{who.name} marked this {what} as {self.item.state} before your change arrived."
        )


def of_item(db: Session, item: Item) -> ItemSteps:
    query = select(ReviewStep).where(ReviewStep.item_id == item.id)
    return ItemSteps(item, list(db.exec(query.order_by(col(ReviewStep.number)))))


def load_locked(db: Session, item_ids: Collection[str]) -> list[ItemSteps]:
    """Load the items afresh, and lock them until commit. The caller has locked their recording."""
    query = select(ReviewStep).where(col(ReviewStep.item_id).in_(item_ids))
    steps = grouped(db.exec(query.order_by(col(ReviewStep.number))), lambda step: step.item_id)
    items = select(Item).where(col(Item.id).in_(item_ids))
    fresh = items.with_for_update().execution_options(populate_existing=True)
    return [ItemSteps(item, steps[item.id]) for item in db.exec(fresh)]
