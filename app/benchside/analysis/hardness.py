from collections.abc import Collection, Hashable, Mapping
from enum import StrEnum
from typing import TypeVar

from benchside.analysis.scoring import Outcome

Key = TypeVar("Key")


class Hardness(StrEnum):
    HARD = "hard"
    EASY = "easy"
    UNPARSED = "unparsed"  # no blind run gave an answer that could be read


def hardness(blind: Collection[Outcome]) -> Hardness:
    """Classify an item by one model's blind answers to it."""
    if Outcome.WRONG in blind:
        return Hardness.HARD
    return Hardness.EASY if Outcome.CORRECT in blind else Hardness.UNPARSED


def with_their_sets(hard: Collection[Key], set_of: Mapping[Key, Hashable]) -> set[Key]:
    """A contrast set is hard as a whole if any of it is. Its missed items alone would not balance."""
    hard_sets = {set_of[key] for key in hard if key in set_of}
    return {*hard, *(key for key, its_set in set_of.items() if its_set in hard_sets)}


def hardness_by_set(
    blind: Mapping[Key, Collection[Outcome]], set_of: Mapping[Key, Hashable]
) -> dict[Key, Hardness]:
    """Classify each item, and count those of a hard set as hard."""
    own = {key: hardness(outcomes) for key, outcomes in blind.items()}
    hard = with_their_sets([key for key, kind in own.items() if kind == Hardness.HARD], set_of)
    return own | dict.fromkeys(hard, Hardness.HARD)
