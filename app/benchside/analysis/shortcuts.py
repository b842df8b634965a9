"""Ways to answer without watching. Each rule scores the options and picks the highest."""

from collections.abc import Callable, Sequence
from math import inf
from typing import NamedTuple

from benchside.analysis.items import Question
from benchside.analysis.words import content_words

Scores = Sequence[float]


class ShortcutRule(NamedTuple):
    picks: str
    scores: Callable[[Question], Scores]  # empty where the rule does not apply


def pick_probabilities(scores: Scores) -> list[float]:
    """Each option's chance of being picked. A tie is split evenly."""
    best = max(scores)
    return [(score == best) / scores.count(best) for score in scores]


def starts(question: Question) -> Scores:
    return [period.start for period in question.periods]


def lengths(question: Question) -> Scores:
    return [len(text) for text in question.options]


def gaps(question: Question) -> Scores:
    """The time from each option to its nearest neighbour."""
    middles = [period.middle for period in question.periods]
    return [sorted(abs(middle - other) for other in middles)[1] for middle in middles]


def echoes(question: Question) -> Scores:
    if question.periods:
        return []
    asked = set(content_words(question.text))
    return [len(asked.intersection(content_words(text))) for text in question.options]


def _widths(question: Question) -> Scores:
    return [round(period.width, 3) for period in question.periods]


def _latest_past(question: Question) -> Scores:
    now = question.current_point
    return [start if start < now.start else -inf for start in starts(question)] if now else []


def _lowest(measure: Callable[[Question], Scores]) -> Callable[[Question], Scores]:
    return lambda question: [-value for value in measure(question)]


def _median(measure: Callable[[Question], Scores]) -> Callable[[Question], Scores]:
    def scores(question: Question) -> Scores:
        values = measure(question)
        middle = sorted(values)[(len(values) - 1) // 2 : len(values) // 2 + 1]
        return [value in middle for value in values]

    return scores


RULES = {
    "widest": ShortcutRule("the widest time", _widths),
    "narrowest": ShortcutRule("the narrowest time", _lowest(_widths)),
    "earliest": ShortcutRule("the earliest time", _lowest(starts)),
    "middle": ShortcutRule("the middle time", _median(starts)),
    "latest": ShortcutRule("the latest time", starts),
    "latest_past": ShortcutRule("the last time to start before the question is asked", _latest_past),
    "loneliest": ShortcutRule("the time farthest from the others", gaps),
    "longest_text": ShortcutRule("the longest text", lengths),
    "middle_text": ShortcutRule("the text of middle length", _median(lengths)),
    "shortest_text": ShortcutRule("the shortest text", _lowest(lengths)),
    "echo": ShortcutRule("the text that shares most words with the question", echoes),
}
