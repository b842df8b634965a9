"""How well a set of questions can be answered without the video."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil
from statistics import fmean
from typing import Any

from benchside.analysis import guesser
from benchside.analysis.checks import Fault
from benchside.analysis.intervals import wilson_interval
from benchside.analysis.items import Question, sorted_groups
from benchside.analysis.shortcuts import RULES, pick_probabilities

GUESSER = "guesser"
SLACK = 1.5  # items to redraw for each that a rule gets beyond chance, since a third come out as they were


@dataclass(frozen=True)
class ShortcutResult:
    """In percent. Far below chance is a shortcut too, since it rules an option out."""

    accuracy: float
    low: float
    high: float
    is_shortcut: bool
    blamed: list[Question]  # the items on which it departs from chance in the way that it does overall
    enough: int  # how many of those to redraw


@dataclass(frozen=True)
class GroupAudit:
    n: int
    chance: float
    recordings: int
    results: dict[str, ShortcutResult]  # by rule, and then the guesser's

    @property
    def best_rule(self) -> str:
        rules = (name for name in self.results if name != GUESSER)
        return max(rules, key=lambda name: self.results[name].accuracy)

    @property
    def shortcuts(self) -> dict[str, ShortcutResult]:
        return {name: result for name, result in self.results.items() if result.is_shortcut}


def audit(questions: Iterable[Question]) -> dict[str, GroupAudit]:
    """Open questions have no options to go by, and are left out."""
    groups = defaultdict(list)
    for question in questions:
        if len(question.options) > 1:
            groups[question.group].append(question)
    return {name: _audit_group(groups[name]) for name in sorted_groups(set(groups))}


def _audit_group(questions: Sequence[Question]) -> GroupAudit:
    chances, earned = [1 / len(each.options) for each in questions], {}
    for name, rule in RULES.items():
        if any(scores := [rule.scores(each) for each in questions]):
            earned[name] = [
                pick_probabilities(own)[0] if own else luck for own, luck in zip(scores, chances, strict=True)
            ]
    if guessed := guesser.guess(questions):
        earned[GUESSER] = guessed
    results = {name: _result(name, questions, earned[name], chances) for name in earned}
    return GroupAudit(
        len(questions), 100 * fmean(chances), len({each.recording for each in questions}), results
    )


def _result(
    name: str, questions: Sequence[Question], earned: Sequence[float], chances: Sequence[float]
) -> ShortcutResult:
    rate, chance = fmean(earned), 100 * fmean(chances)
    low, high = wilson_interval(rate, len(earned))
    excess = [credit - luck for credit, luck in zip(earned, chances, strict=True)]
    # A guesser that does badly has learned nothing, so nothing can be had by doing the opposite.
    is_shortcut = low > chance or (high < chance and name != GUESSER)
    blamed = [each for each, own in zip(questions, excess, strict=True) if own * (100 * rate - chance) > 1e-6]
    return ShortcutResult(100 * rate, low, high, is_shortcut, blamed, ceil(SLACK * abs(sum(excess))))


def summary(groups: dict[str, GroupAudit]) -> dict[str, Any]:
    """As JSON, which `benchside audit` prints and releases keep."""
    return {
        name: {
            "n": group.n,
            "chance": group.chance,
            "rules": {rule: each.accuracy for rule, each in group.results.items() if rule != GUESSER},
            "guesser": group.results[GUESSER].accuracy if GUESSER in group.results else None,
            "intervals": {rule: [each.low, each.high] for rule, each in group.results.items()},
            "shortcuts": list(group.shortcuts),
        }
        for name, group in groups.items()
    }


MENDED_BY_REDRAWING = {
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


def items_to_redraw(groups: dict[str, GroupAudit], faults: Iterable[Fault]) -> set[str]:
    """The ids of items whose options are at fault, and of enough others to close each shortcut."""
    found = list(faults)
    hopeless = {fault.id for fault in found if fault.check == "no_room"}
    chosen = {fault.id for fault in found if fault.check in MENDED_BY_REDRAWING} - hopeless
    for result in (result for group in groups.values() for result in group.shortcuts.values()):
        blamed = sorted(
            (each.id for each in result.blamed if each.id not in hopeless),
            key=lambda id_: (id_ not in chosen, id_),
        )
        chosen.update(blamed[: result.enough])
    return chosen
