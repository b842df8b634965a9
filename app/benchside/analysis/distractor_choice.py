"""Choosing an item's two distractors. The writer's candidates are preferred, but balance comes first."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from benchside.analysis import shortcuts, timed_options
from benchside.analysis.balance import TraitBalance, Traits, answer_bias, rank_traits
from benchside.analysis.checks import CHECKS, item_faults
from benchside.analysis.items import Question, RecordingFacts
from benchside.core.times import Period

# In units of strain.
WRITTEN = 5  # for keeping one of the writer's times
MIXED = 3  # for one blind and one grounded distractor
FIRST = 0.5  # for the blind candidate that comes first
FAULT, HARD_FAULT = 30, 1000

LONGER, SHORTER = 1.2, 0.8
MADE_UP_FOR = 0.25

PLACES = ("earliest", "middle", "latest")
NO_ROOM = "There is no room for two other moments {gap} seconds from the answer and from each other."
UNSEEN = "The answer lies in the intro, after the video's end or after the moment at which it is asked."
CROWDED = "The answer can only be the {place} option here, and too many answers already are."


class ChosenOptions(NamedTuple):
    options: tuple[str, ...]  # the answer first
    caveat: str = ""  # why it could not follow the rules


class DistractorChooser:
    """Holds a project's balance, for each stage as a whole and within each recording.

    Items with a caveat are balanced among themselves. The others make up for only a share of what is
    left, so that the set is near chance whether reviewers keep those items or not.
    """

    def __init__(self, questions: Iterable[Question], grounds: Mapping[str, RecordingFacts]) -> None:
        self._grounds = grounds
        self._balances: dict[tuple[str, bool, str | None], TraitBalance] = defaultdict(TraitBalance)
        self._counts: Counter[str] = Counter()
        self._reach: dict[str, float] = defaultdict(float)  # stands in for a duration that is not known
        self._moments = lru_cache(16)(self._new_moments)
        for question in questions:
            self.count(question)

    def count(self, question: Question, times: int = 1) -> None:
        """Add an item to the set or, with -1, take it out."""
        self._note_reach(question.recording, question.periods)
        if len(question.options) > 1:
            leaning = self._lean(question)
            self._counts[question.group] += times
            for balance in self._of(question):
                balance.add(leaning, times)
            if question.caveat:
                self._balances[question.group, False, None].add(leaning, times * MADE_UP_FOR)

    def lengths_wanted(self, question: Question) -> tuple[int, int]:
        """How many characters to ask for in the blind candidates and in the grounded one."""
        places = random.Random(question.key).sample(range(3), 3)
        place = min(places, key=lambda place: self._strain(question, {("length", place): 1}))
        size = len(question.options[0])
        shorter, longer = round(size * SHORTER), round(size * LONGER)
        return [(longer, longer), (shorter, longer), (shorter, shorter)][place]

    def choose(self, question: Question, blind: Sequence[str], grounded: Sequence[str]) -> ChosenOptions:
        """`question` holds its answer alone. The first blind candidate is preferred. Nothing is counted."""
        question = replace(question, caveat="")
        if answer := Period.parse(question.options[0]):
            periods = [list(filter(None, map(Period.parse, texts))) for texts in (blind, grounded)]
            return self._choose_times(question, answer, *periods)

        def cost(pair: tuple[str, str]) -> float:
            item = replace(question, options=(question.options[0], *pair))
            found = item_faults(item, self._ground(question.recording))
            penalty = sum(HARD_FAULT if CHECKS[each.check].hard else FAULT for each in found)
            return self._strain(item, self._lean(item)) + penalty - _merit(pair, blind, grounded)

        return ChosenOptions((question.options[0], *min(combinations([*blind, *grounded], 2), key=cost)))

    def moments(self, question: Question) -> timed_options.TimedOptions:
        self._note_reach(question.recording, question.periods)
        latest = self._ground(question.recording).duration or self._reach[question.recording]
        return self._moments(question.recording, question.group, question.current_point, latest)

    def _new_moments(
        self, recording: str, stage: str, now: Period | None, latest: float
    ) -> timed_options.TimedOptions:
        return timed_options.TimedOptions(self._ground(recording), stage, now, latest)

    def _note_reach(self, recording: str, periods: Iterable[Period]) -> None:
        ground = self._ground(recording)
        ends = (each.end for each in (*periods, *ground.entries[-1:], *ground.lines[-1:]))
        self._reach[recording] = max([self._reach[recording], *ends])

    def _choose_times(
        self, question: Question, stated: Period, blind: Sequence[Period], grounded: Sequence[Period]
    ) -> ChosenOptions:
        self._note_reach(question.recording, (*blind, *grounded))
        moments = self.moments(question)
        ground, answer = moments.ground, moments.cut(stated)
        blind, grounded = ([moments.cut(each) for each in own] for own in (blind, grounded))
        written = [each for each in (*blind, *grounded) if moments.allows(each) and each.distance(stated) > 0]
        chance = random.Random(f"{question.key}:{question.text}")
        pairs, gap = moments.pairs(answer, stated, written, chance)
        if not moments.allows(answer):
            question = replace(question, caveat=UNSEEN)
        elif gap < ground.gap_seconds:
            question = replace(question, caveat=NO_ROOM.format(gap=ground.gap_seconds))
        else:
            places = {sum(each < answer for each in pair) for pair in pairs}
            question = replace(question, caveat=self._crowding(question, places))

        def cost(pair: timed_options.Pair) -> float:
            leaning = answer_bias(
                timed_options.traits((answer, *pair), question.current_point, question.group, ground)
            )
            merit = WRITTEN * sum(each in written for each in pair) + _merit(pair, blind, grounded)
            return self._strain(question, leaning) - merit

        return ChosenOptions(tuple(map(str, (answer, *min(pairs, key=cost)))), question.caveat)

    def _crowding(self, question: Question, places: set[int]) -> str:
        whole, tolerated = self._of(question)[0], 3 + 0.01 * self._counts[question.group]
        if all(whole.excess(("place", place)) > tolerated for place in places):
            return CROWDED.format(place=" or ".join(PLACES[place] for place in sorted(places)))
        return ""

    def _ground(self, recording: str) -> RecordingFacts:
        return self._grounds.get(recording) or RecordingFacts()

    def _of(self, question: Question) -> list[TraitBalance]:
        return [
            self._balances[question.group, bool(question.caveat), scope]
            for scope in (None, question.recording)
        ]

    def _strain(self, question: Question, leaning: Traits) -> float:
        return sum(balance.strain(leaning) for balance in self._of(question))

    def _lean(self, question: Question) -> Traits:
        if question.periods:
            ground = self._ground(question.recording)
            return answer_bias(
                timed_options.traits(question.periods, question.current_point, question.group, ground)
            )
        lengths = rank_traits("length", shortcuts.lengths(question))
        echoes = rank_traits("echo", shortcuts.echoes(question))
        return answer_bias([length | echo for length, echo in zip(lengths, echoes, strict=True)])


def _merit(pair: Sequence[object], blind: Sequence[object], grounded: Sequence[object]) -> float:
    mixed = any(each in blind for each in pair) and any(each in grounded for each in pair)
    return MIXED * mixed + FIRST * any(each in blind[:1] for each in pair)
