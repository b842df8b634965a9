"""Keep the other items of a recording from telling which of an item's times is right.

Answers gather where much happens, so an option that other items offer too would be the likelier one. This
counts, over all pairs of items, how many more answers than chance share a moment with the other item.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from benchside.analysis.balance import TraitBalance, Traits
from benchside.analysis.items import Question
from benchside.core.times import Period

STEP_SECONDS = 20  # options share a moment if their middles lie in the same step or in neighbouring ones
WEIGHT = 0.3  # beside a trait of the options themselves

Place = tuple[str, str, int]  # a stage, a recording and a step


class SharedMoments:
    def __init__(self) -> None:
        self._balance = TraitBalance()
        self._options: dict[Place, int] = defaultdict(int)
        self._excess_answers: dict[Place, float] = defaultdict(float)

    def add(self, question: Question, times: int = 1) -> None:
        """Add an item or, with -1, take it out. It is never paired with itself."""
        if times > 0:
            self._balance.add(self._bias(question, question.periods), times)
        for step, excess in _steps(question.periods):
            for near in (step - 1, step, step + 1):
                self._options[question.group, question.recording, near] += times
                self._excess_answers[question.group, question.recording, near] += times * excess
        if times < 0:
            self._balance.add(self._bias(question, question.periods), times)

    def cost(self, question: Question, options: Sequence[Period]) -> float:
        """What these options, the answer first, would cost in the units of `TraitBalance.cost`."""
        return self._balance.cost(self._bias(question, options))

    def _bias(self, question: Question, options: Sequence[Period]) -> Traits:
        """Both what the others would tell of this item, and what it would tell of them."""
        amount = 0.0
        for step, excess in _steps(options):
            place = question.group, question.recording, step
            amount += WEIGHT * (excess * self._options[place] + self._excess_answers[place])
        return {question.group: amount, (question.group, question.recording): amount}


def _steps(options: Sequence[Period]) -> Iterator[tuple[int, float]]:
    """Each option's step, and how much more of an answer it is than an option taken at random."""
    for index, option in enumerate(options):
        yield int(option.middle // STEP_SECONDS), (index == 0) - 1 / len(options)
