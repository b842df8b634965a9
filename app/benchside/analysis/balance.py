"""Keeping the answers of a set from looking different from its distractors.

An option has traits that show without the video, such as being the earliest or lying just before
`current_point`. For each trait, a balance counts how many more answers have it than chance would give. A
guesser can only learn from a count that is not zero, so each new item gets the options that lower them.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence

Traits = dict[Hashable, float]  # how far an option has each; a tie shares one


def rank_traits(name: str, values: Sequence[float]) -> list[Traits]:
    """Each option's place in order of `values`."""
    ordered = sorted(values)
    return [
        {(name, ordered.index(value) + tied): 1 / count for tied in range(count)}
        for value in values
        for count in [ordered.count(value)]
    ]


def answer_bias(options: Sequence[Traits]) -> Traits:
    """How the answer, which comes first, differs from an option taken at random."""
    difference: Traits = defaultdict(float, options[0])
    for traits in options:
        for trait, share in traits.items():
            difference[trait] -= share / len(options)
    return difference


class TraitBalance:
    def __init__(self) -> None:
        self._excess: Traits = {}

    def add(self, leaning: Traits, times: float = 1) -> None:
        for trait, amount in leaning.items():
            self._excess[trait] = self.excess(trait) + times * amount

    def excess(self, trait: Hashable) -> float:
        return self._excess.get(trait, 0.0)

    def strain(self, leaning: Traits) -> float:
        """How much an item would add to the sum of the squared counts. Below zero, it mends the set."""
        return sum(amount * (2 * self._excess.get(trait, 0.0) + amount) for trait, amount in leaning.items())
