from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import fsum
from typing import Literal

from benchside.analysis.answers import read_answer, read_answer_strictly
from benchside.formats.eval_results import ResultRow

_STAGE_ORDER = ("stage1", "stage2", "stage3", "interview")

_Outcome = Literal["correct", "wrong", "unparsed", "failed"]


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
    marked = [(row, _outcome(row, strict)) for row in rows]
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


def _outcome(row: ResultRow, strict: bool) -> _Outcome:
    if row.response is None or (row.error and not row.response.strip()):
        return "failed"
    letter = (read_answer_strictly if strict else read_answer)(row.response, row.choices)
    if letter is None:
        return "unparsed"
    return "correct" if letter == row.correct_letter else "wrong"


def _tally(marked: Sequence[tuple[ResultRow, _Outcome]]) -> Tally:
    counts = Counter(outcome for _, outcome in marked)
    divisor = len(marked) or 1
    return Tally(
        n=len(marked),
        correct=counts["correct"],
        unparsed=counts["unparsed"],
        failed=counts["failed"],
        accuracy=100 * counts["correct"] / divisor,
        chance=fsum(100 / len(row.choices) for row, _ in marked) / divisor,
    )
