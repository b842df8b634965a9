"""Choose an item's two distractors. The writer's candidates are preferred, but balance comes first."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from benchside.analysis.balance import TraitBalance, Traits, answer_bias, rank_traits
from benchside.analysis.checks import CHECKS, item_faults
from benchside.analysis.items import Question, RecordingFacts
from benchside.analysis.timed_options import PeriodPair, TimedOptions, time_traits
from benchside.analysis.words import content_words
from benchside.core.times import Period, first_overlap

# These are in the units of `TraitBalance.cost`.
WRITTEN_BONUS = 5  # for keeping one of the writer's times
MIXED_BONUS = 3  # for one blind and one grounded distractor
FIRST_BONUS = 0.5  # for the blind candidate that comes first
FAULT_COST, HARD_FAULT_COST = 30, 1000

LONGER, SHORTER = 1.2, 0.8
CAVEAT_SHARE = 0.25  # how much of the bias of items with a caveat the other items make up for

PLACES = ("earliest", "middle", "latest")
NO_ROOM = "There is no room for two other moments {gap} seconds from the answer and from each other."
UNSEEN = "The answer lies in the intro, after the video's end or after the moment at which it is asked."
BESIDE_EXCLUDED = "There is no room for an answer of this width beside the excluded stretch."
CROWDED = "The answer can only be the {place} option here, and too many answers already are."


class ChosenOptions(NamedTuple):
    options: tuple[str, ...]  # the answer first
    caveat: str = ""  # why it could not follow the rules


class DistractorChooser:
    """Holds a project's balance, for each stage as a whole and within each recording.

    Items with a caveat are balanced among themselves. The others make up for only a share of what is
    left, so that the set is near chance whether reviewers keep those items or not.
    """

    def __init__(self, questions: Iterable[Question], facts: Mapping[str, RecordingFacts]) -> None:
        self._facts = facts
        self._balances: dict[tuple[str, bool, str | None], TraitBalance] = defaultdict(TraitBalance)
        self._counts: Counter[str] = Counter()
        self._latest_times: dict[str, float] = defaultdict(float)  # stands in for an unknown duration
        self._timed_options = lru_cache(16)(self._make_options)
        for question in questions:
            self.count(question)

    def count(self, question: Question, times: int = 1) -> None:
        """Add an item to the set or, with -1, take it out. A contrast set balances itself."""
        self._note_latest(question.recording, question.periods)
        if len(question.options) > 1 and not question.contrast_set:
            bias = self._bias(question)
            self._counts[question.group] += times
            for balance in self._balances_of(question):
                balance.add(bias, times)
            if question.caveat:
                self._balances[question.group, False, None].add(bias, times * CAVEAT_SHARE)

    def lengths_wanted(self, question: Question) -> tuple[int, int]:
        """How many characters to ask for in the blind candidates and in the grounded one."""
        places = random.Random(question.key).sample(range(3), 3)
        place = min(places, key=lambda place: self._balance_cost(question, {("length", place): 1}))
        size = len(question.options[0])
        shorter, longer = round(size * SHORTER), round(size * LONGER)
        return [(longer, longer), (shorter, longer), (shorter, shorter)][place]

    def choose(
        self, question: Question, blind: Sequence[str], grounded: Sequence[str], *, keep_answer: bool = False
    ) -> ChosenOptions:
        """Choose for a question that has only its answer. Call `count` to add the result to the set.

        A timed answer is cut to the common width. With `keep_answer`, the distractors take its width instead.
        """
        question = replace(question, caveat="")
        if answer := Period.parse(question.options[0]):
            periods = [list(filter(None, map(Period.parse, texts))) for texts in (blind, grounded)]
            return self._choose_times(question, answer, *periods, keep_answer=keep_answer)

        def cost(pair: tuple[str, str]) -> float:
            item = replace(question, options=(question.options[0], *pair))
            faults = item_faults(item, self._facts_of(question.recording))
            penalty = sum(HARD_FAULT_COST if CHECKS[each.check].hard else FAULT_COST for each in faults)
            return self._balance_cost(item, self._bias(item)) + penalty - _source_bonus(pair, blind, grounded)

        return ChosenOptions((question.options[0], *min(combinations([*blind, *grounded], 2), key=cost)))

    def timed_options(self, question: Question) -> TimedOptions:
        self._note_latest(question.recording, question.periods)
        latest = self._facts_of(question.recording).duration or self._latest_times[question.recording]
        return self._timed_options(question.recording, question.group, question.current_point, latest)

    def _make_options(self, recording: str, stage: str, now: Period | None, latest: float) -> TimedOptions:
        return TimedOptions(self._facts_of(recording), stage, now, latest)

    def _note_latest(self, recording: str, periods: Iterable[Period]) -> None:
        facts = self._facts_of(recording)
        ends = (each.end for each in (*periods, *facts.entries[-1:], *facts.lines[-1:]))
        self._latest_times[recording] = max([self._latest_times[recording], *ends])

    def _choose_times(
        self,
        question: Question,
        stated: Period,
        blind: Sequence[Period],
        grounded: Sequence[Period],
        *,
        keep_answer: bool,
    ) -> ChosenOptions:
        self._note_latest(question.recording, (*blind, *grounded))
        timed = self.timed_options(question)
        if keep_answer:
            as_wide = replace(timed.facts, option_seconds=max(round(stated.width), 1))
            timed = TimedOptions(as_wide, question.group, question.current_point, timed.last)
        facts, answer = timed.facts, stated if keep_answer else timed.option_for(stated)
        blind, grounded = ([timed.option_for(each) for each in periods] for periods in (blind, grounded))
        written = [each for each in (*blind, *grounded) if timed.allows(each) and each.distance(stated) > 0]
        rng = random.Random(f"{question.key}:{question.text}")
        pairs, gap = timed.pairs(answer, stated, written, rng)
        if first_overlap(facts.excluded, *answer):
            question = replace(question, caveat=BESIDE_EXCLUDED)
        elif not timed.allows(answer):
            question = replace(question, caveat=UNSEEN)
        elif gap < facts.gap_seconds:
            question = replace(question, caveat=NO_ROOM.format(gap=facts.gap_seconds))
        else:
            places = {sum(each < answer for each in pair) for pair in pairs}
            question = replace(question, caveat=self._crowding_caveat(question, places))

        def cost(pair: PeriodPair) -> float:
            bias = answer_bias(time_traits((answer, *pair), question.current_point, question.group, facts))
            kept = sum(each in written for each in pair)
            bonus = WRITTEN_BONUS * kept + _source_bonus(pair, blind, grounded)
            return self._balance_cost(question, bias) - bonus

        text = question.options[0] if keep_answer else str(answer)
        return ChosenOptions((text, *map(str, min(pairs, key=cost))), question.caveat)

    def _crowding_caveat(self, question: Question, places: set[int]) -> str:
        overall, tolerated = self._balances_of(question)[0], 3 + 0.01 * self._counts[question.group]
        if all(overall.excess(("place", place)) > tolerated for place in places):
            return CROWDED.format(place=" or ".join(PLACES[place] for place in sorted(places)))
        return ""

    def _facts_of(self, recording: str) -> RecordingFacts:
        return self._facts.get(recording) or RecordingFacts()

    def _balances_of(self, question: Question) -> list[TraitBalance]:
        scopes = (None, question.recording)
        return [self._balances[question.group, bool(question.caveat), scope] for scope in scopes]

    def _balance_cost(self, question: Question, bias: Traits) -> float:
        return sum(balance.cost(bias) for balance in self._balances_of(question))

    def _bias(self, question: Question) -> Traits:
        if question.periods:
            facts = self._facts_of(question.recording)
            return answer_bias(time_traits(question.periods, question.current_point, question.group, facts))
        asked = set(content_words(question.text))
        shared = [len(asked.intersection(content_words(text))) for text in question.options]
        lengths = rank_traits("length", [len(text) for text in question.options])
        echoes = rank_traits("echo", shared)
        return answer_bias([length | echo for length, echo in zip(lengths, echoes, strict=True)])


def _source_bonus(pair: Sequence[object], blind: Sequence[object], grounded: Sequence[object]) -> float:
    mixed = any(each in blind for each in pair) and any(each in grounded for each in pair)
    return MIXED_BONUS * mixed + FIRST_BONUS * any(each in blind[:1] for each in pair)
