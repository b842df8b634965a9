"""The rows that models are read against: chance, the best no-video rule, and people."""

from dataclasses import dataclass, field

import numpy as np
from sqlmodel import Session, col, select

from benchside.analysis.intervals import Estimate, Scores, accuracy
from benchside.analysis.shortcuts import RULES
from benchside.leaderboard.packing import Mask, numbers_of
from benchside.leaderboard.scope import Items
from benchside.questions.models import Item, Revision
from benchside.recordings.models import Recording
from benchside.review.models import Attempt

Cells = dict[str | None, Estimate]  # by group, with all items under None


@dataclass(frozen=True)
class Reference:
    name: str
    detail: str
    cells: Cells
    exact: bool = False  # it is worked out, not measured, so it has no interval
    hints: dict[str | None, str] = field(default_factory=dict)


def cells_of(items: Items, scores: Scores, answered: Mask) -> Cells:
    asked = {name: places[answered[places]] for name, places in items.columns.items()}
    return {name: accuracy(scores[own], items.clusters[own]) for name, own in asked.items() if len(own)}


def chance(items: Items, *, circular: bool = False) -> Reference:
    options = items.crib["options"].astype(float)
    luck = 100 * options ** -(options if circular else 1)
    cells = {name: Estimate(len(own), *[float(luck[own].mean())] * 3) for name, own in items.columns.items()}
    if circular:
        return Reference("Chance under every rotation", "guessing afresh each time", cells, exact=True)
    return Reference("Chance", "", cells, exact=True)


def best_rule(items: Items) -> Reference:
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
    return Reference("Best no-video rule", "chosen for each group, after the fact", cells, hints=hints)


def people(db: Session, project_id: str, items: Items) -> Reference:
    """On the items that anyone answered before seeing the key."""
    query = select(Attempt.revision_id, Attempt.account_id, Attempt.correct).select_from(Attempt)
    query = query.join(Revision).join(Item).join(Recording)
    attempts = db.exec(query.where(Recording.project_id == project_id, col(Attempt.counted))).all()
    found, places = items.index.find(numbers_of(revision_id for revision_id, _, _ in attempts))
    own = [attempt for attempt, is_shown in zip(attempts, found, strict=True) if is_shown]
    times = np.bincount(places, minlength=len(items))
    right = np.bincount(places, [correct for _, _, correct in own], minlength=len(items))
    count = len({account_id for _, account_id, _ in own})
    detail = f"{count} answering first in Review" if own else "nobody has answered first in Review"
    return Reference("People", detail, cells_of(items, right / np.maximum(times, 1), times > 0))
