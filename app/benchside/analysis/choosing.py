"""Choosing an item's two distractors. The writer's candidates are preferred, but balance comes first."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from benchside.analysis import timed
from benchside.analysis.balance import Balance, Traits, lean, ranked
from benchside.analysis.checks import CHECKS, own_faults
from benchside.analysis.items import Ground, Period, Question
from benchside.analysis.words import gist

# In units of strain.
WRITTEN = 5  # for keeping one of the writer's times
MIXED = 3  # for one blind and one grounded distractor
FIRST = 0.5  # for the blind candidate that comes first
FAULT, HARD_FAULT = 30, 1000
LONGER, SHORTER = 1.2, 0.8

NO_ROOM = "The recording has no room for two other moments {gap} seconds from the answer and from each other."
UNSEEN = "The answer lies in the intro, after the video's end or after the moment at which it is asked."
CROWDED = "The answer can only be the {place} option here, and too many answers already are."


class Choice(NamedTuple):
    options: tuple[str, ...]  # the answer first
    caveat: str = ""  # why it could not follow the rules


class Chooser:
    """Holds a project's balance, for each stage as a whole and within each recording."""

    def __init__(self, questions: Iterable[Question], grounds: Mapping[str, Ground]) -> None:
        self._grounds = grounds
        self._balances: dict[tuple[str, str | None], Balance] = defaultdict(Balance)
        self._counts: Counter[str] = Counter()
        for question in questions:
            self.count(question)

    def count(self, question: Question, times: int = 1) -> None:
        """Add an item to the set or, with -1, take it out."""
        if len(question.options) > 1 and not question.caveat:
            leaning = self._lean(question)
            self._counts[question.group] += times
            for balance in self._of(question):
                balance.add(leaning, times)

    def strain(self, question: Question) -> float:
        return self._strain(question, self._lean(question))

    def lengths_wanted(self, question: Question) -> tuple[int, int]:
        """How many characters to ask for in the blind candidates and in the grounded one."""
        places = random.Random(question.key).sample(range(3), 3)
        place = min(places, key=lambda place: self._strain(question, {("length", place): 1}))
        size = len(question.options[0])
        shorter, longer = round(size * SHORTER), round(size * LONGER)
        return [(longer, longer), (shorter, longer), (shorter, shorter)][place]

    def choose(self, question: Question, blind: Sequence[str], grounded: Sequence[str]) -> Choice:
        """`question` holds its answer alone. The first blind candidate is preferred. Nothing is counted."""
        if answer := Period.parse(question.options[0]):
            return self._choose_times(question, answer, blind, grounded)

        def cost(pair: tuple[str, str]) -> float:
            item = _with(question, (question.options[0], *pair))
            found = own_faults(item, self._ground(question))
            penalty = sum(HARD_FAULT if CHECKS[each.check].hard else FAULT for each in found)
            return self.strain(item) + penalty - _merit(pair, blind, grounded)

        return Choice((question.options[0], *min(combinations([*blind, *grounded], 2), key=cost)))

    def moments(self, question: Question) -> timed.Moments:
        ground = self._ground(question)
        latest = max((period.end for period in question.periods), default=0) + ground.option_seconds
        return timed.Moments(ground, question.group, question.current_point, latest)

    def _choose_times(
        self, question: Question, stated: Period, blind: Sequence[str], grounded: Sequence[str]
    ) -> Choice:
        moments = self.moments(_with(question, (str(stated), *filter(Period.parse, [*blind, *grounded]))))
        ground, answer = moments.ground, moments.cut(stated)
        cut = [
            [moments.cut(each) for each in map(Period.parse, texts) if each] for texts in (blind, grounded)
        ]
        written = [each for each in (*cut[0], *cut[1]) if moments.allows(each) and each.distance(stated) > 0]
        free = [each for each in moments.all() if each.distance(stated) > 0]
        chance = random.Random(f"{question.key}:{question.text}")
        pairs = timed.pairs(answer, written, free, ground.gap_seconds, chance)
        if not pairs:
            return _cramped(answer, [*cut[0], *cut[1]], free, ground.gap_seconds)

        def cost(pair: timed.Pair) -> float:
            leaning = lean(timed.traits((answer, *pair), question.current_point, question.group, ground))
            merit = WRITTEN * sum(each in written for each in pair) + _merit(pair, *cut)
            return self._strain(question, leaning) - merit

        options = tuple(map(str, (answer, *min(pairs, key=cost))))
        if not moments.allows(answer):
            return Choice(options, UNSEEN)
        return Choice(
            options, self._crowding(question.group, {sum(each < answer for each in pair) for pair in pairs})
        )

    def _crowding(self, stage: str, places: set[int]) -> str:
        tolerated = 3 + 0.02 * self._counts[stage]
        if all(self._balances[stage, None].excess(("place", place)) > tolerated for place in places):
            return CROWDED.format(
                place=" or ".join(("earliest", "middle", "latest")[at] for at in sorted(places))
            )
        return ""

    def _ground(self, question: Question) -> Ground:
        return self._grounds.get(question.recording, Ground())

    def _of(self, question: Question) -> tuple[Balance, Balance]:
        return self._balances[question.group, None], self._balances[question.group, question.recording]

    def _strain(self, question: Question, leaning: Traits) -> float:
        return sum(balance.strain(leaning) for balance in self._of(question))

    def _lean(self, question: Question) -> Traits:
        if question.periods:
            ground = self._ground(question)
            return lean(timed.traits(question.periods, question.current_point, question.group, ground))
        asked = set(gist(question.text))
        lengths = ranked("length", [len(text) for text in question.options])
        echoes = ranked("echo", [len(asked.intersection(gist(text))) for text in question.options])
        return lean([length | echo for length, echo in zip(lengths, echoes, strict=True)])


def _with(question: Question, options: tuple[str, ...]) -> Question:
    return replace(question, options=options)


def _merit(pair: Sequence[object], blind: Sequence[object], grounded: Sequence[object]) -> float:
    mixed = any(each in blind for each in pair) and any(each in grounded for each in pair)
    return MIXED * mixed + FIRST * any(each in blind[:1] for each in pair)


def _cramped(answer: Period, written: Sequence[Period], free: Sequence[Period], gap: int) -> Choice:
    """The pair that comes nearest to the rules, for a reviewer to mend or reject."""
    beside = [Period(answer.start + step * answer.width, answer.end + step * answer.width) for step in (1, 2)]
    spread = [*free[:: len(free) // 8 + 1], *free[-1:]]
    known = list(dict.fromkeys(each for each in (*spread, *written) if each != answer))
    pool = spread if len(set(spread)) > 1 else list(dict.fromkeys([*known, *beside]))
    pair = max(
        combinations(pool, 2), key=lambda two: min(a.distance(b) for a, b in combinations((answer, *two), 2))
    )
    return Choice(tuple(map(str, (answer, *pair))), NO_ROOM.format(gap=gap))
