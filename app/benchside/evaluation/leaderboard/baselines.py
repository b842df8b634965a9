"""The rows that models are read against: chance, the best no-video rule, and people."""

from dataclasses import dataclass, field

import numpy as np
from sqlmodel import Session, col, select

from benchside.analysis.intervals import Estimate, ItemScores, clustered_accuracy
from benchside.analysis.shortcuts import RULES
from benchside.db.tables import HumanAnswer, Item, Recording, Revision
from benchside.evaluation.leaderboard.revision_index import Mask, numbers_of
from benchside.evaluation.leaderboard.scope import BoardItems

Cells = dict[str | None, Estimate]  # by group, with all items under None


@dataclass(frozen=True)
class Baseline:
    name: str
    detail: str
    cells: Cells
    exact: bool = False  # it is worked out, not measured, so it has no interval
    hints: dict[str | None, str] = field(default_factory=dict)


def cells_of(items: BoardItems, scores: ItemScores, answered: Mask) -> Cells:
    asked = {name: places[answered[places]] for name, places in items.columns.items()}
    return {
        name: clustered_accuracy(scores[own], items.clusters[own]) for name, own in asked.items() if len(own)
    }


def chance(items: BoardItems, *, circular: bool = False) -> Baseline:
    options = items.crib["options"].astype(float)
    luck = 100 * options ** -(options if circular else 1)
    cells = {name: Estimate(len(own), *[float(luck[own].mean())] * 3) for name, own in items.columns.items()}
    if circular:
        return Baseline("Chance under every rotation", "guessing afresh each time", cells, exact=True)
    return Baseline("Chance", "", cells, exact=True)


def best_rule(items: BoardItems) -> Baseline:
    """Each group has its own best rule. Where that does not apply to an item, it guesses."""
    credits, scores = items.crib["credits"], np.zeros(len(items))
    earned = np.where(np.isnan(credits), 1 / items.crib["options"][:, None], credits)
    hints: dict[str | None, str] = {}
    for name in set(items.groups):
        own = items.groups == name
        best = int(np.argmax(earned[own].mean(axis=0) - np.isnan(credits[own]).all(axis=0)))
        scores[own] = earned[own, best]
        hints[name if name in items.columns else None] = list(RULES)[best].replace("_", " ")
    cells = cells_of(items, scores, np.ones(len(items), bool))
    return Baseline("Best no-video rule", "chosen for each group, after the fact", cells, hints=hints)


def people(db: Session, project_id: str, items: BoardItems) -> Baseline:
    """On the items that anyone answered before seeing the key."""
    query = select(HumanAnswer.revision_id, HumanAnswer.account_id, HumanAnswer.correct).select_from(
        HumanAnswer
    )
    query = query.join(Revision).join(Item).join(Recording)
    attempts = db.exec(query.where(Recording.project_id == project_id, col(HumanAnswer.counted))).all()
    found, places = items.index.find(numbers_of(revision_id for revision_id, _, _ in attempts))
    own = [attempt for attempt, is_shown in zip(attempts, found, strict=True) if is_shown]
    times = np.bincount(places, minlength=len(items))
    right = np.bincount(places, [correct for _, _, correct in own], minlength=len(items))
    count = len({account_id for _, account_id, _ in own})
    detail = f"{count} answering first in Review" if own else "nobody has answered first in Review"
    return Baseline("People", detail, cells_of(items, right / np.maximum(times, 1), times > 0))
