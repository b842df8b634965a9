"""Options that are times. All have one width, and their positions must not reveal which is right."""

import math
import random
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, islice, pairwise

from benchside.analysis.balance import Traits, rank_traits
from benchside.analysis.items import STAGE2, RecordingFacts
from benchside.core.times import Period, clear_part, first_overlap

DRAWS_PER_PLACE = 10  # pairs tried for each place that the answer could take
PARTNERS = 6  # moments tried beside each of the writer's candidates
NUDGE_SECONDS = 2  # how far an option is moved so that it does not coincide with an entry or a line
MAX_STEPS = 10_000  # how many widths from the answer a last resort may lie

PeriodPair = tuple[Period, Period]


class TimedOptions:
    """The options that an item could have, one at each anchor: timeline entries for stage2, else lines."""

    def __init__(
        self, facts: RecordingFacts, stage: str, current_point: Period | None, latest: float
    ) -> None:
        """`latest` stands in for a duration that is not known."""
        self.facts = facts
        self.first = math.ceil(facts.intro)
        asked_at = current_point.start if current_point else math.inf
        self.last = math.floor(min(facts.duration or latest, asked_at))
        self._anchors = _anchors(facts, stage)

    def option_for(self, period: Period) -> Period:
        """The option for the anchor that `period` overlaps most, or for `period` itself if there is none."""
        nearest = min(self._anchors, key=period.distance, default=period)
        if nearest.distance(period) >= 0 or not self._has_room_at(nearest):
            return self._around(period) if self._has_room_at(period) else _centred(period.middle, self.facts)
        option = self._around(nearest)
        return option if option.distance(period) < 0 else self._around(period)

    def pairs(
        self, answer: Period, stated: Period, written: Sequence[Period], rng: random.Random
    ) -> tuple[list[PeriodPair], float]:
        """Return pairs of distractors to choose from and the gap they keep, which shrinks only if it must.

        `stated` is the whole period that is correct, of which `answer` may show only a part.
        """
        wanted = self.facts.gap_seconds
        free = [each for each in self._anchored or self._grid if each.distance(stated) > 0]
        for gap in (wanted, wanted / 2, wanted / 4, 0):
            if found := _sample_pairs(answer, written, free, gap, rng):
                return found, gap
        beside = [*reversed(self._beside(answer, -answer.width)), *self._beside(answer, answer.width)]
        possible = [each for each in beside if each.start >= 0]
        allowed = [each for each in possible if self.allows(each)]
        return list(combinations(allowed if len(allowed) > 1 else possible, 2)), 0

    def _beside(self, answer: Period, step: float) -> list[Period]:
        """The two nearest options on one side of the answer."""
        moved = (Period(answer.start + n * step, answer.end + n * step) for n in range(1, MAX_STEPS))
        return list(islice(filter(self._is_clear, moved), 2))

    @cached_property
    def _anchored(self) -> list[Period]:
        options = {self._around(anchor) for anchor in self._anchors if self._has_room_at(anchor)}
        return sorted(filter(self._is_clear, options))

    @cached_property
    def _grid(self) -> list[Period]:
        width = self.facts.option_seconds
        step = max((self.last - self.first) // 2000, 1)
        every = (Period(start, start + width) for start in range(self.first, self.last - width + 1, step))
        return list(filter(self._is_clear, every))

    def allows(self, option: Period) -> bool:
        return self.first <= option.start and option.end <= self.last and self._is_clear(option)

    def _is_clear(self, option: Period) -> bool:
        return not first_overlap(self.facts.excluded, *option)

    def _has_room_at(self, period: Period) -> bool:
        wide_enough = self.last - self.first >= self.facts.option_seconds
        return wide_enough and period.end > self.first and period.start < self.last

    def _around(self, anchor: Period) -> Period:
        width = self.facts.option_seconds
        middle = Period(max(anchor.start, self.first), min(anchor.end, self.last)).middle
        # An option gives way to an excluded stretch as it does to the intro, whether it is right or wrong.
        room = clear_part(Period(self.first, self.last), middle, self.facts.excluded)
        first, last = math.ceil(room.start), math.floor(room.end)
        for shift in (0, NUDGE_SECONDS, -NUDGE_SECONDS):
            start = max(first, min(round(middle - width / 2) + shift, last - width))
            if not self.facts.coincides(Period(start, start + width)):
                break
        return Period(start, start + width)


def _anchors(facts: RecordingFacts, stage: str) -> Sequence[Period]:
    return facts.entries if stage == STAGE2 else facts.lines


def _centred(middle: float, facts: RecordingFacts) -> Period:
    start = max(round(middle - facts.option_seconds / 2), 0)
    return Period(start, start + facts.option_seconds)


def _sample_pairs(
    answer: Period, proposed: Sequence[Period], free: Sequence[Period], gap: float, rng: random.Random
) -> list[PeriodPair]:
    """A varied sample of the pairs of distractors that keep `gap` from the answer and from each other."""
    free = [each for each in free if each.distance(answer) >= gap]
    proposed = [each for each in proposed if each.distance(answer) >= gap]
    before = [each for each in reversed(free) if each < answer]
    after = [each for each in free if each > answer]

    def pick(side: Sequence[Period]) -> Period:
        near = int((len(side) + 1) ** rng.random()) - 1
        return side[near] if rng.random() < 0.4 else rng.choice(side)

    def candidates() -> Iterator[PeriodPair]:
        yield from combinations(proposed, 2)
        for side in filter(None, (before, after)):
            yield from ((each, pick(side)) for each in proposed for _ in range(PARTNERS // 2))
            yield side[0], side[-1]  # if any two on one side are far enough apart, these are
        for one, other in ((before, before), (before, after), (after, after)):
            yield from ((pick(one), pick(other)) for _ in range(DRAWS_PER_PLACE) if one and other)

    return [pair for pair in dict.fromkeys(candidates()) if pair[0].distance(pair[1]) >= gap]


def time_traits(
    options: Sequence[Period], current_point: Period | None, stage: str, facts: RecordingFacts
) -> list[Traits]:
    starts = [option.start for option in options]
    end = max(facts.duration or 0, *(option.end for option in options))
    horizon = min(end, current_point.start) if current_point else end
    gaps = [sorted(abs(start - other) for other in starts)[1] for start in starts]
    widths = [_anchor_width(option, _anchors(facts, stage)) for option in options]
    lengths = [len(str(each)) for each in options]
    ranks = zip(rank_traits("length", lengths), rank_traits("anchor", widths), strict=True)
    steps = [later - earlier for earlier, later in pairwise(sorted(starts))]
    spacing, found = tuple(map(_octave, steps)), []
    for option, gap, width, (by_length, by_width) in zip(options, gaps, widths, ranks, strict=True):
        place = sum(start < option.start for start in starts)
        share = (option.middle - facts.intro) / max(horizon - facts.intro, 1)
        since, until = _octave(option.start - facts.intro), _octave(horizon - option.end)
        traits = [
            ("place", place),
            ("tenth", int(10 * share)),
            ("tenth of the video", int(10 * option.middle / max(end, 1))),
            ("since", since),
            ("until", until),
            ("gap", _octave(gap)),
            ("alone", place, gap > min(gaps)),
            ("place and fifth", place, int(5 * share)),
            ("place and until", place, until),
            ("place and gap", place, _octave(gap)),
            ("place and spacing", place, spacing),
            ("place and spread", place, _octave(sum(steps) ** 2 / 100)),
            ("anchor width", int(2 * math.log2(1 + max(width, 0)))),
        ]
        found.append(dict.fromkeys(traits, 1.0) | by_length | by_width)
    return found


def _anchor_width(option: Period, anchors: Sequence[Period]) -> float:
    """Some conditions show the timeline's bounds, so the answer must not tend to lie in a longer entry."""
    at = bisect_right(anchors, (option.middle,))
    inside = [each for each in anchors[max(at - 3, 0) : at] if each.end >= option.middle]
    return min(inside, key=lambda each: abs(each.middle - option.middle)).width if inside else 0


def _octave(seconds: float) -> int:
    return int(math.log2(max(seconds, 16) / 16))
