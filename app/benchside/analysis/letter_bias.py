from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class LetterBias:
    """How often each letter was chosen and was right, in percent of the replies that name one."""

    chosen: dict[str, float]
    right: dict[str, float]

    @classmethod
    def of(cls, chosen: Mapping[str, int], right: Mapping[str, int]) -> "LetterBias | None":
        if not (total := sum(chosen.values())):
            return None
        letters = sorted(each for each in {*chosen, *right} if chosen.get(each) or right.get(each))
        shares = ({each: 100 * counts.get(each, 0) / total for each in letters} for counts in (chosen, right))
        return cls(*shares)

    @property
    def favourite(self) -> str:
        return max(self.chosen, key=lambda letter: self.chosen[letter] - self.right[letter])

    @property
    def excess(self) -> float:
        """By how many points the favourite is chosen more often than it is right."""
        return self.chosen[self.favourite] - self.right[self.favourite]

    def __str__(self) -> str:
        chosen, right = (
            ", ".join(f"{letter} {share:.1f}%" for letter, share in shares.items())
            for shares in (self.chosen, self.right)
        )
        return f"Letters chosen: {chosen}. The right answers were {right}."
