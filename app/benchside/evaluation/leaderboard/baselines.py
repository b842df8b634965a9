"""The rows that models are read against: chance, the best no-video rule, and people."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlmodel import Session, col, select

from benchside.analysis.intervals import Clusters, Estimate, ItemScores, clustered_accuracy
from benchside.analysis.scoring import WHOLE_SETS
from benchside.analysis.shortcuts import RULES
from benchside.db.tables import HumanAnswer, Item, Recording, Revision
from benchside.evaluation.leaderboard.revision_index import Mask, numbers_of
from benchside.evaluation.leaderboard.scope import BoardItems

Cells = Mapping[str | None, Estimate]  # by column, with all items under None


@dataclass(frozen=True)
class Baseline:
    name: str
    detail: str
    cells: Cells
    exact: bool = False  # it is worked out, not measured, so it has no interval
    rules: dict[str | None, str] = field(default_factory=dict)  # the best in each column
    people: int | None = None  # with `answers`, what a quiz's row rests on
    answers: int | None = None

    @property
    def hints(self) -> dict[str | None, str]:
        return {column: rule.replace("_", " ") for column, rule in self.rules.items()}

    def picks(self, column: str | None) -> str:
        return RULES[self.rules[column]].picks


class MeasuredCells(Cells):
    """A cell is worked out when it is first read, since a page shows only some of a grouping's columns.

    `repeats` says what each got right and was asked. Without it, a set scores its items' product.
    """

    def __init__(
        self, items: BoardItems, scores: ItemScores, answered: Mask, repeats: tuple[Mask, Mask] | None = None
    ) -> None:
        self._items, self._scores, self._answered = items, scores, answered
        self._repeats = repeats or (scores[None], answered[None])
        self._known: dict[str | None, Estimate] = {}

    def __getitem__(self, name: str | None) -> Estimate:
        if name not in self._known:
            values, clusters = self._counted(name)
            if not len(values):
                raise KeyError(name)
            self._known[name] = clustered_accuracy(values, clusters)
        return self._known[name]

    def __iter__(self) -> Iterator[str | None]:
        return (name for name in self._items.columns if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _counted(self, name: str | None) -> tuple[ItemScores, Clusters]:
        if name == WHOLE_SETS and self._items.has_whole_sets_column:
            return _set_scores(self._items, *self._repeats)
        indexes = self._items.columns[name]
        counted = indexes[self._answered[indexes]]
        return self._scores[counted], self._items.clusters[counted]


def _set_scores(items: BoardItems, correct: NDArray[Any], asked: Mask) -> tuple[ItemScores, Clusters]:
    """A set is wholly right within one repeat. It counts once all of it has been asked."""
    members = items.set_members
    whole = asked[:, members].all(axis=2)
    times, right = whole.sum(axis=0), (correct[:, members].prod(axis=2) * whole).sum(axis=0)
    return right[times > 0] / times[times > 0], items.clusters[members[times > 0, 0]]


def chance(items: BoardItems, *, circular: bool = False) -> Baseline:
    options = items.shortcuts["options"].astype(float)
    percent = 100 * options ** -(options if circular else 1)
    by_column = {name: percent[indexes] for name, indexes in items.columns.items()}
    if items.has_whole_sets_column:
        by_column[WHOLE_SETS] = 100 * (percent / 100)[items.set_members].prod(axis=1)
    cells = {name: Estimate(len(each), *[float(each.mean())] * 3) for name, each in by_column.items()}
    if circular:
        return Baseline("Chance under every rotation", "guessing afresh each time", cells, exact=True)
    return Baseline("Chance", "", cells, exact=True)


def best_rule(items: BoardItems) -> Baseline:
    """Each group has its own best rule. Where that does not apply to an item, it guesses."""
    credits, scores = items.shortcuts["credits"], np.zeros(len(items))
    earned = np.where(np.isnan(credits), 1 / items.shortcuts["options"][:, None], credits)
    rules: dict[str | None, str] = {}
    for name, in_group in items.parts.items():
        best = int(np.argmax(earned[in_group].mean(axis=0) - np.isnan(credits[in_group]).all(axis=0)))
        scores[in_group] = earned[in_group, best]
        rules[name if name in items.columns else None] = list(RULES)[best]
    cells = MeasuredCells(items, scores, np.ones(len(items), bool))
    if items.is_grouped:
        return Baseline("Best no-video rule", "chosen for each stage, after the fact", cells)
    return Baseline("Best no-video rule", "chosen for each group, after the fact", cells, rules=rules)


def people(db: Session, project_id: str, items: BoardItems) -> Baseline:
    """People are scored on the items that anyone answered before seeing the key."""
    query = select(HumanAnswer.revision_id, HumanAnswer.account_id, HumanAnswer.correct)
    query = query.select_from(HumanAnswer).join(Revision).join(Item).join(Recording)
    attempts = db.exec(query.where(Recording.project_id == project_id, col(HumanAnswer.counted))).all()
    found, indexes = items.index.find(numbers_of(revision_id for revision_id, _, _ in attempts))
    shown = [attempt for attempt, is_shown in zip(attempts, found, strict=True) if is_shown]
    times_answered = np.bincount(indexes, minlength=len(items))
    times_correct = np.bincount(indexes, [correct for _, _, correct in shown], minlength=len(items))
    count = len({account_id for _, account_id, _ in shown})
    detail = f"{count} answering first in Review" if shown else "nobody has answered first in Review"
    scores = times_correct / np.maximum(times_answered, 1)
    return Baseline("People", detail, MeasuredCells(items, scores, times_answered > 0))
