"""Ways to answer without watching. Each rule scores the options and picks the highest."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from benchside.analysis.option_measures import Floats, OptionMeasures


class ShortcutRule(NamedTuple):
    picks: str
    scores: Callable[[OptionMeasures], Floats]  # NaN where the rule does not apply

    def pick_probabilities(self, options: OptionMeasures) -> Floats:
        return pick_probabilities(self.scores(options))


def pick_probabilities(scores: Floats) -> Floats:
    """Each option's chance of being picked, from a row of scores for each option. A tie is split evenly."""
    best = scores.max(axis=0)
    picked = scores == best
    return np.asarray(picked / np.where(np.isnan(best), np.nan, picked.sum(axis=0)))


def rule_credits(measured: Sequence[OptionMeasures], count: int) -> dict[str, Floats]:
    """Each rule's chance of getting each of `count` items right, or NaN where it does not apply."""
    credits = {name: np.full(count, np.nan) for name in RULES}
    for options in measured:
        for name, rule in RULES.items():
            credits[name][options.places] = rule.pick_probabilities(options)[0]
    return credits


def _latest_past(options: OptionMeasures) -> Floats:
    past = np.where(options.starts < options.now, options.starts, -np.inf)
    return np.where(np.isnan(options.starts + options.now), np.nan, past)


def _median(values: Floats) -> Floats:
    ordered, count = np.sort(values, axis=0), len(values)
    is_middle = (values == ordered[(count - 1) // 2]) | (values == ordered[count // 2])
    return np.where(np.isnan(values), np.nan, is_middle)


RULES = {
    "widest": ShortcutRule("the widest time", lambda options: options.widths.round(3)),
    "narrowest": ShortcutRule("the narrowest time", lambda options: -options.widths.round(3)),
    "earliest": ShortcutRule("the earliest time", lambda options: -options.starts),
    "middle": ShortcutRule("the middle time", lambda options: _median(options.starts)),
    "latest": ShortcutRule("the latest time", lambda options: options.starts),
    "latest_past": ShortcutRule("the last time to start before the question is asked", _latest_past),
    "loneliest": ShortcutRule("the time farthest from the others", lambda options: options.gaps),
    "longest_text": ShortcutRule("the longest text", lambda options: options.lengths),
    "middle_text": ShortcutRule("the text of middle length", lambda options: _median(options.lengths)),
    "shortest_text": ShortcutRule("the shortest text", lambda options: -options.lengths),
    "echo": ShortcutRule("the text that shares most words with the question", lambda options: options.echoes),
}
