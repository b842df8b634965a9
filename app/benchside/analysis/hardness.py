from collections.abc import Collection
from enum import StrEnum

from benchside.analysis.scoring import Outcome


class Hardness(StrEnum):
    HARD = "hard"
    EASY = "easy"
    UNPARSED = "unparsed"  # no blind run gave an answer that could be read


def hardness(blind: Collection[Outcome]) -> Hardness:
    """Classify an item by one model's blind answers to it."""
    if Outcome.WRONG in blind:
        return Hardness.HARD
    return Hardness.EASY if Outcome.CORRECT in blind else Hardness.UNPARSED
