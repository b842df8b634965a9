"""What a model that reads meaning scores without the video."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from benchside.analysis.intervals import clustered_accuracy
from benchside.analysis.items import Question

MIN_ANSWERS = 30  # with fewer, the interval reaches from chance to well over half
MIN_TO_SHOW_GUESSING = 10  # with fewer, a few lucky picks lift the whole interval above chance


@dataclass(frozen=True)
class BlindScore:
    """The figures are in percent."""

    model: str
    n: int
    accuracy: float
    low: float
    high: float
    chance: float
    is_enough: bool  # whether it answered enough of the items for a low score to mean something
    parser_version: int | None = None  # of the parser that read its replies

    @property
    def beats_chance(self) -> bool:
        return self.n >= MIN_TO_SHOW_GUESSING and self.low > self.chance

    @property
    def is_telling(self) -> bool:
        return self.is_enough or self.beats_chance


def blind_score(model: str, questions: Sequence[Question], credits: Mapping[str, float]) -> BlindScore | None:
    """`credits` holds, by id, the share of each answered item's answers that were right."""
    if not (answered := [each for each in questions if each.id in credits]):
        return None
    numbers: dict[str, int] = {}
    clusters = np.array([numbers.setdefault(each.contrast_set or each.id, len(numbers)) for each in answered])
    score = clustered_accuracy(np.array([credits[each.id] for each in answered]), clusters)
    chance = 100 * fmean([1 / len(each.options) for each in answered])
    is_enough = score.n >= max(MIN_ANSWERS, len(questions) / 2)
    return BlindScore(model, score.n, score.value, score.low, score.high, chance, is_enough)
