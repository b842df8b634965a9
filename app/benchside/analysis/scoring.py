from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from math import fsum
from typing import NamedTuple

from benchside.analysis.answers import read_answer, read_answer_strictly
from benchside.analysis.contrast import SET_SIZE
from benchside.analysis.items import STAGES
from benchside.analysis.letter_bias import LetterBias
from benchside.analysis.result_sets import sets_among
from benchside.core.grouping import grouped
from benchside.formats.benchmark_questions import CORRECT, INCORRECT, BenchmarkAnswer, JudgeVerdict
from benchside.formats.eval_results import ResultRow


class Outcome(StrEnum):
    CORRECT = "correct"
    WRONG = "wrong"
    UNPARSED = "unparsed"  # the reply names no option
    FAILED = "failed"  # there is no reply


# Under rotation, an item counts as the worst of its answers.
BEST_TO_WORST = (Outcome.CORRECT, Outcome.UNPARSED, Outcome.WRONG, Outcome.FAILED)
CONTRAST, WRITTEN, WHOLE_SETS = "contrast", "written", "whole sets"


@dataclass(frozen=True)
class Tally:
    """Each of the `n` rows is correct, wrong, unparsed (it names no option) or failed (it has no reply).

    `accuracy` and `chance` are unrounded percentages, and 0 where there are no rows. A benchmark's protocol
    may define accuracy otherwise than as a share of `n`, and adds its own `figures`.
    """

    n: int
    correct: int
    wrong: int
    unparsed: int
    failed: int
    accuracy: float | None  # none where a judge has given no verdict
    chance: float
    figures: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Score:
    overall: Tally
    groups: dict[str, Tally]
    letters: LetterBias | None = None
    circular: "Score | None" = None  # by item, each correct only if it is so under every rotation
    categories: dict[str, Tally] = field(default_factory=dict)
    kinds: dict[str, Tally] = field(default_factory=dict)  # contrast and written, if a stage has both
    whole_sets: Tally | None = None  # by contrast set, each correct only if all of its items are
    stages_with_sets: Sequence[str] = ()  # those whose items `kinds` divides


class _MarkedRow(NamedTuple):
    stage: str
    outcome: Outcome
    chance: float


def score(rows: Iterable[ResultRow], strict: bool = False) -> Score:
    """Groups are stages: the method's in its order, then any others as they first appear."""
    read = [(row, *read_row(row, strict)) for row in rows]
    letters = LetterBias.of(
        Counter(letter for _, letter, _ in read if letter),
        Counter(row.correct_letter for row, letter, _ in read if letter),
    )
    rotated = list(_worst_by_item((row, outcome) for row, _, outcome in read if row.rotation is not None))
    marked = [_MarkedRow(row.stage, outcome, 1 / len(row.choices)) for row, _, outcome in read]
    result = Score(*_tallies(marked), letters, Score(*_tallies(rotated)) if rotated else None)
    sets = sets_among([row for row, _, _ in read])
    return _with_sets(result, marked, sets) if sets else result


def count_rule_differences(rows: Iterable[ResultRow]) -> int:
    """On how many rows Benchside's rule and the published one read different answers."""
    return sum(
        read_answer(row.response, row.choices) != read_answer_strictly(row.response, row.choices)
        for row in rows
    )


def outcome_of_choice(label: str | None, correct: str) -> Outcome:
    if label is None:
        return Outcome.UNPARSED
    return Outcome.CORRECT if label == correct else Outcome.WRONG


def read_row(row: ResultRow, strict: bool = False) -> tuple[str | None, Outcome]:
    if row.response is None or (row.error and not row.response.strip()):
        return None, Outcome.FAILED
    letter = (read_answer_strictly if strict else read_answer)(row.response, row.choices)
    return letter, outcome_of_choice(letter, row.correct_letter)


def mark_row(row: ResultRow, strict: bool = False) -> Outcome:
    return read_row(row, strict)[1]


def outcome_of(answer: BenchmarkAnswer) -> Outcome:
    if answer.reply is None:
        return Outcome.FAILED
    if answer.verdict:
        return outcome_of_verdict(answer.verdict)
    if answer.choice is None:
        return Outcome.UNPARSED
    return Outcome.CORRECT if answer.is_correct else Outcome.WRONG


def outcome_of_verdict(verdict: JudgeVerdict) -> Outcome:
    return {CORRECT: Outcome.CORRECT, INCORRECT: Outcome.WRONG}.get(verdict.word, Outcome.UNPARSED)


def tally_of(answers: Sequence[BenchmarkAnswer]) -> Tally:
    """A choice that was stored for a failed call counts, as it does in the published figures."""
    marked = [_MarkedRow("", outcome_of(each), 1 / len(each.question.options)) for each in answers]
    correct = sum(each.is_correct for each in answers)
    return replace(_tally(marked), correct=correct, accuracy=100 * correct / (len(answers) or 1))


def _with_sets(result: Score, marked: Sequence[_MarkedRow], sets: Sequence[Sequence[int]]) -> Score:
    members = {index for each in sets for index in each}
    stages = {marked[index].stage for index in members}
    comparable = ((index, row) for index, row in enumerate(marked) if row.stage in stages)
    kinds = grouped(comparable, lambda each: CONTRAST if each[0] in members else WRITTEN)
    tallies = {name: _tally([row for _, row in kinds[name]]) for name in sorted(kinds) if len(kinds) > 1}
    worst = (max((marked[index].outcome for index in each), key=BEST_TO_WORST.index) for each in sets)
    whole = _tally([_MarkedRow("", outcome, SET_SIZE**-SET_SIZE) for outcome in worst])
    in_order = [stage for stage in result.groups if stage in stages]
    return replace(result, kinds=tallies, whole_sets=whole, stages_with_sets=in_order)


def _worst_by_item(marked: Iterable[tuple[ResultRow, Outcome]]) -> Iterator[_MarkedRow]:
    """A repeated rotation belongs to another run. An item that lacks a rotation counts as failed."""
    seen: Counter[object] = Counter()
    items = defaultdict(list)
    for row, outcome in marked:
        seen[row.identity, row.rotation] += 1
        items[row.stage, len(row.choices), row.identity, seen[row.identity, row.rotation]].append(outcome)
    for (stage, options, *_), outcomes in items.items():
        worst = max(outcomes, key=BEST_TO_WORST.index) if len(outcomes) == options else Outcome.FAILED
        yield _MarkedRow(stage, worst, options**-options)


def _tallies(marked: Sequence[_MarkedRow]) -> tuple[Tally, dict[str, Tally]]:
    stages = grouped(marked, lambda each: each.stage)
    names = dict.fromkeys([*(stage for stage in STAGES if stage in stages), *stages])
    return _tally(marked), {name: _tally(stages[name]) for name in names}


def _tally(marked: Sequence[_MarkedRow]) -> Tally:
    counts = Counter(each.outcome for each in marked)
    divisor = len(marked) or 1
    return Tally(
        n=len(marked),
        correct=counts[Outcome.CORRECT],
        wrong=counts[Outcome.WRONG],
        unparsed=counts[Outcome.UNPARSED],
        failed=counts[Outcome.FAILED],
        accuracy=100 * counts[Outcome.CORRECT] / divisor,
        chance=fsum(100 * each.chance for each in marked) / divisor,
    )
