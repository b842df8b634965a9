"""Keep the answers of a set from looking different from its distractors.

An option has traits that show without the video, such as being the earliest or lying just before
`current_point`. For each trait, a balance counts how many more answers have it than chance would give. A
guesser can only learn from a count that is not zero, so each new item gets the options that lower them.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence

Traits = dict[Hashable, float]  # an option's share of each trait; tied options split it


def rank_traits(name: str, values: Sequence[float]) -> list[Traits]:
    """Give each option a trait for its rank among `values`."""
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

    def add(self, bias: Traits, times: float = 1) -> None:
        for trait, amount in bias.items():
            self._excess[trait] = self.excess(trait) + times * amount

    def excess(self, trait: Hashable) -> float:
        return self._excess.get(trait, 0.0)

    def cost(self, bias: Traits) -> float:
        """How much an item would add to the sum of the squared counts. A negative cost improves the set."""
        return sum(amount * (2 * self._excess.get(trait, 0.0) + amount) for trait, amount in bias.items())
