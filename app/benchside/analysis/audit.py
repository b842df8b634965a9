"""How well a set of questions can be answered without the video."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from itertools import compress
from math import ceil
from statistics import fmean
from typing import Any

import numpy as np

from benchside.analysis import guesser
from benchside.analysis.blind_score import MIN_TO_SHOW_GUESSING, BlindScore
from benchside.analysis.checks import Fault
from benchside.analysis.contrast import broken_sets
from benchside.analysis.intervals import wilson_interval
from benchside.analysis.items import Question, sorted_groups
from benchside.analysis.option_measures import Floats, measure
from benchside.analysis.shortcuts import RULES, rule_credits
from benchside.core.grouping import grouped

GUESSER = "guesser"
REDRAW_FACTOR = 1.5  # redraws for each item that a rule wins beyond chance, since a third change nothing


@dataclass(frozen=True)
class ShortcutResult:
    """One rule's accuracy, in percent. Far below chance is a shortcut too, since it rules an option out."""

    accuracy: float
    low: float
    high: float
    is_shortcut: bool
    blamed: list[Question]  # the items that push its accuracy away from chance
    redraw_count: int  # how many of those to redraw


class Verdict(StrEnum):
    """From worst to best."""

    GUESSABLE = "can be guessed"
    BROKEN = "has broken sets"
    UNTESTED = "not tested for meaning"
    TOO_FEW = "too few items"
    AT_CHANCE = "at chance"
    BALANCED = "at chance by construction"


@dataclass(frozen=True)
class GroupAudit:
    """A stage's written items, or its contrast sets."""

    title: str
    questions: Sequence[Question]
    chance: float
    recordings: int
    results: dict[str, ShortcutResult]  # by rule, and then the guesser's
    blind: BlindScore | None = None  # a second model's

    @property
    def n(self) -> int:
        return len(self.questions)

    @property
    def is_too_small(self) -> bool:
        return self.n < MIN_TO_SHOW_GUESSING

    @property
    def is_contrast(self) -> bool:
        return bool(self.questions[0].contrast_set)

    @property
    def verdict(self) -> Verdict:
        """The rules read no meaning, so they alone can never clear written items."""
        if self.shortcuts or (self.blind and self.blind.beats_chance):
            return Verdict.GUESSABLE
        if self.is_contrast:
            return Verdict.BROKEN if broken_sets(self.questions) else Verdict.BALANCED
        if self.blind is None:
            return Verdict.UNTESTED
        return Verdict.AT_CHANCE if self.blind.is_enough else Verdict.TOO_FEW

    @property
    def best_rule(self) -> str:
        rules = (name for name in self.results if name != GUESSER)
        return max(rules, key=lambda name: self.results[name].accuracy)

    @property
    def shortcuts(self) -> dict[str, ShortcutResult]:
        return {name: result for name, result in self.results.items() if result.is_shortcut}


def picked_by(rule: str) -> str:
    """A rule as people read of it, such as “the longest text”."""
    return "what a trained guesser picks" if rule == GUESSER else RULES[rule].picks


def audit(questions: Iterable[Question]) -> dict[str, GroupAudit]:
    """Open questions have no options to go by, and are left out."""
    groups = grouped((each for each in questions if len(each.options) > 1), lambda each: each.group)
    audits = {}
    for stage in sorted_groups(set(groups)):
        written = [each for each in groups[stage] if not each.contrast_set]
        contrast = [each for each in groups[stage] if each.contrast_set]
        if written:
            audits[stage] = _audit_group(f"{stage}, written" if contrast else stage, written)
        if contrast:
            audits[f"{stage} contrast" if written else stage] = _audit_group(f"{stage}, contrast", contrast)
    return audits


def _audit_group(title: str, questions: Sequence[Question]) -> GroupAudit:
    measured, chances = measure(questions), 1 / np.array([len(each.options) for each in questions])
    credits = {
        name: np.where(np.isnan(each), chances, each)
        for name, each in rule_credits(measured, len(questions)).items()
        if not np.isnan(each).all()
    }
    if (guessed := guesser.guess(questions, measured)) is not None:
        credits[GUESSER] = guessed
    chance = 100 * fmean(chances.tolist())
    results = {name: _result(name, questions, each, each - chances, chance) for name, each in credits.items()}
    return GroupAudit(title, questions, chance, len({each.recording for each in questions}), results)


def _result(
    name: str, questions: Sequence[Question], credits: Floats, excess: Floats, chance: float
) -> ShortcutResult:
    rate = fmean(credits.tolist())
    low, high = wilson_interval(rate, len(credits))
    # A guesser that does badly has learned nothing, so nothing can be had by doing the opposite.
    misses_chance = low > chance or (high < chance and name != GUESSER)
    is_shortcut = misses_chance and len(credits) >= MIN_TO_SHOW_GUESSING
    margin = 100 * rate - chance
    blamed = list(compress(questions, (excess * margin > 1e-6).tolist()))
    redraw_count = ceil(REDRAW_FACTOR * abs(sum(excess.tolist())))
    return ShortcutResult(100 * rate, low, high, is_shortcut, blamed, redraw_count)


def summary(groups: dict[str, GroupAudit]) -> dict[str, Any]:
    """The audit as JSON, which `benchside audit` prints and releases keep."""
    return {
        name: {
            "n": group.n,
            "chance": group.chance,
            "rules": {rule: each.accuracy for rule, each in group.results.items() if rule != GUESSER},
            "guesser": group.results[GUESSER].accuracy if GUESSER in group.results else None,
            "intervals": {rule: [each.low, each.high] for rule, each in group.results.items()},
            "shortcuts": list(group.shortcuts),
            "title": group.title,
            "blind": group.blind and asdict(group.blind),
            "verdict": str(group.verdict),
        }
        for name, group in groups.items()
    }


FIXED_BY_REDRAWING = {
    "same_options",
    "restated",
    "length",
    "echo",
    "width",
    "outside",
    "too_close",
    "not_past",
    "cut",
}


def items_to_redraw(
    groups: dict[str, GroupAudit], faults: Iterable[Fault], spared: Iterable[str] = ()
) -> set[str]:
    """The ids of items whose options are at fault, and of enough others to close each shortcut."""
    found = list(faults)
    unfixable = {fault.id for fault in found if fault.check == "no_room"} | set(spared)
    chosen = {fault.id for fault in found if fault.check in FIXED_BY_REDRAWING} - unfixable
    for result in (result for group in groups.values() for result in group.shortcuts.values()):
        blamed = {each.id for each in result.blamed} - unfixable
        if (lacking := result.redraw_count - len(blamed & chosen)) > 0:
            chosen.update(sorted(blamed - chosen)[:lacking])
    # New distractors for one item of a contrast set would break the set.
    return chosen - {each.id for group in groups.values() if group.is_contrast for each in group.questions}
