"""What can be measured of options without watching, for many items at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from benchside.analysis.items import Question
from benchside.analysis.shared_words import shared_word_counts
from benchside.core.grouping import grouped
from benchside.core.times import Period

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class OptionMeasures:
    """Items with equally many options, all of them times or all of them text.

    Each array has a column for each item and a row for each option, the answer first. A measure that
    does not apply to an item is NaN.
    """

    places: NDArray[np.intp]  # of the items, among all that were measured
    lengths: Floats
    starts: Floats
    ends: Floats
    now: Floats  # one row: the start of the item's current point
    echoes: Floats  # how many words it shares with the question
    overlaps: Floats  # the sum of its Jaccard similarities to all the options
    timed: bool

    @property
    def widths(self) -> Floats:
        return self.ends - self.starts

    @property
    def middles(self) -> Floats:
        return (self.starts + self.ends) / 2

    @cached_property
    def gaps(self) -> Floats:
        """The time from each option to its nearest neighbour."""
        distances = np.abs(self.middles[:, None] - self.middles)
        distances[np.diag_indices(len(distances))] = np.inf
        return np.asarray(distances.min(axis=1))


def measure(questions: Sequence[Question]) -> list[OptionMeasures]:
    """Items with fewer than two options are left out."""
    parse = cache(Period.parse)
    kind_of = [(len(each.options), all(map(parse, each.options))) for each in questions]
    kinds = grouped(range(len(questions)), kind_of.__getitem__)
    measured = []
    for (count, is_timed), places in kinds.items():
        if count < 2:
            continue
        own = [questions[place] for place in places]
        texts = [text for each in own for text in each.options]
        lengths = _by_option(map(len, texts), count)
        starts = ends = echoes = overlaps = np.full_like(lengths, np.nan)
        if is_timed:
            times = _by_option(chain.from_iterable(filter(None, map(parse, texts))), 2 * count)
            starts, ends = times[0::2], times[1::2]
        else:
            echoes, overlaps = _shared_words(own, count)
        now = np.array([each.current_point.start if each.current_point else np.nan for each in own])
        measured.append(
            OptionMeasures(np.array(places), lengths, starts, ends, now, echoes, overlaps, is_timed)
        )
    return measured


def _by_option(values: Iterator[float], count: int) -> Floats:
    return np.ascontiguousarray(np.fromiter(values, float).reshape(-1, count).T)


def _shared_words(questions: Sequence[Question], count: int) -> tuple[Floats, Floats]:
    texts = [text for each in questions for text in (each.text, *each.options)]
    shared = shared_word_counts(texts, 1 + count).astype(float)
    echoes, in_both = shared[0, 1:], shared[1:, 1:]
    sizes = in_both[np.diag_indices(count)]
    return echoes, (in_both / np.maximum(sizes[:, None] + sizes - in_both, 1)).sum(axis=1)
