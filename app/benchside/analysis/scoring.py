from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import fsum

from benchside.analysis.answers import read_answer, read_answer_strictly
from benchside.formats.eval_results import ResultRow

_STAGE_ORDER = ("stage1", "stage2", "stage3", "interview")


class Outcome(StrEnum):
    CORRECT = "correct"
    WRONG = "wrong"
    UNPARSED = "unparsed"  # the reply names no option
    FAILED = "failed"  # there is no reply


@dataclass(frozen=True)
class Tally:
    """Each of the `n` rows is correct, wrong, unparsed (it names no option) or failed (it has no reply).

    `accuracy` and `chance` are unrounded percentages of `n`, and 0 where there are no rows.
    """

    n: int
    correct: int
    unparsed: int
    failed: int
    accuracy: float
    chance: float

    @property
    def wrong(self) -> int:
        return self.n - self.correct - self.unparsed - self.failed


@dataclass(frozen=True)
class Score:
    overall: Tally
    groups: dict[str, Tally]


def score(rows: Iterable[ResultRow], strict: bool = False) -> Score:
    """Groups are stages: the method's in its order, then any others as they first appear."""
    marked = [(row, mark_row(row, strict)) for row in rows]
    stages = defaultdict(list)
    for row, outcome in marked:
        stages[row.stage].append((row, outcome))
    names = dict.fromkeys([*(stage for stage in _STAGE_ORDER if stage in stages), *stages])
    return Score(_tally(marked), {name: _tally(stages[name]) for name in names})


def count_rule_differences(rows: Iterable[ResultRow]) -> int:
    """On how many rows Benchside's rule and the published one read different answers."""
    return sum(
        read_answer(row.response, row.choices) != read_answer_strictly(row.response, row.choices)
        for row in rows
    )


def mark(
    reply: str, choices: dict[str, str], correct_letter: str, strict: bool = False
) -> tuple[str | None, Outcome]:
    """The letter that a reply gives, and what that comes to."""
    letter = (read_answer_strictly if strict else read_answer)(reply, choices)
    return (
        letter,
        Outcome.UNPARSED
        if letter is None
        else Outcome.CORRECT
        if letter == correct_letter
        else Outcome.WRONG,
    )


def mark_row(row: ResultRow, strict: bool = False) -> Outcome:
    if row.response is None or (row.error and not row.response.strip()):
        return Outcome.FAILED
    return mark(row.response, row.choices, row.correct_letter, strict)[1]


def _tally(marked: Sequence[tuple[ResultRow, Outcome]]) -> Tally:
    counts = Counter(outcome for _, outcome in marked)
    divisor = len(marked) or 1
    return Tally(
        n=len(marked),
        correct=counts[Outcome.CORRECT],
        unparsed=counts[Outcome.UNPARSED],
        failed=counts[Outcome.FAILED],
        accuracy=100 * counts[Outcome.CORRECT] / divisor,
        chance=fsum(100 / len(row.choices) for row, _ in marked) / divisor,
    )
