"""From runs to rows: which answers count, where a model has given several."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchside.analysis.intervals import Clusters, ItemScores
from benchside.analysis.letter_bias import LetterBias
from benchside.db.tables import Run
from benchside.evaluation.leaderboard.packed_responses import NO_LETTER
from benchside.evaluation.leaderboard.revision_index import Mask
from benchside.evaluation.leaderboard.run_scores import Mark, Marks, RunScores
from benchside.tasks.registry import TASKS


class RowKey(NamedTuple):
    """What runs must share to make one row."""

    model: str
    setting: str
    temperature: float
    variant: str
    prompt_version: str
    circular: bool
    judge: str

    @classmethod
    def of(cls, run: Run) -> "RowKey":
        temperature = float(run.temperature)
        return cls(
            run.model, run.setting, temperature, run.variant, run.prompt_version, run.circular, run.judge
        )

    @property
    def id(self) -> str:
        return sha256(repr(tuple(self)).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class PooledRuns:
    """`marks` and `sources` have a line for each repeat and a place for each item shown."""

    kind: RowKey
    runs: list[Run]
    marks: Marks
    sources: NDArray[np.intp]  # which of `runs` gave the answer
    used: list[RunScores]
    left_out: int  # repeats that stopped short, on a recording that another went through
    input_tokens: int
    output_tokens: int
    letters: LetterBias | None
    rule_differences: int

    @cached_property
    def times_asked(self) -> NDArray[np.intp]:
        return np.asarray((self.marks != Mark.UNASKED).sum(axis=0))

    @cached_property
    def times_counted(self) -> NDArray[np.intp]:
        """A judge's score leaves out empty answers and third verdicts."""
        left_out = (self.marks == Mark.UNPARSED).sum(axis=0) if self.kind.judge else 0
        return np.asarray(self.times_asked - left_out)

    @cached_property
    def scores(self) -> ItemScores:
        """Each item's share of correct answers, so that repeats give it no more weight."""
        return np.asarray((self.marks == Mark.CORRECT).sum(axis=0) / np.maximum(self.times_counted, 1))

    @cached_property
    def counts(self) -> dict[str, int]:
        """Of answers, but for `unasked`, which counts items."""
        counts = {mark.name.lower(): int(np.count_nonzero(self.marks == mark.value)) for mark in Mark}
        return counts | {"unasked": int(np.count_nonzero(self.times_asked == 0))}

    @property
    def complete(self) -> bool:
        return not self.counts["failed"] and not self.counts["unasked"]


def pool_runs(papers: Iterable[RunScores], recordings: Clusters, shown: Mask) -> list[PooledRuns]:
    """Papers come oldest first. What counts is settled before `shown` applies, so that filters agree."""
    kinds = defaultdict(list)
    for paper in papers:
        kinds[RowKey.of(paper.run)].append(paper)
    return [_pool(kind, own, recordings, shown) for kind, own in kinds.items()]


def _pool(kind: RowKey, papers: Sequence[RunScores], recordings: Clusters, shown: Mask) -> PooledRuns:
    repeats = [_repeat(papers, number, recordings) for number in sorted({each.run.repeat for each in papers})]
    marks, sources = np.array([own for own, _ in repeats]), np.array([own for _, own in repeats])
    whole = np.array([np.bincount(recordings, own >= Mark.FAILED) == 0 for own in marks])
    short = (~whole & whole.any(axis=0))[:, recordings] & (marks != Mark.UNASKED)
    marks[short] = Mark.UNASKED
    counting = (marks != Mark.UNASKED) & shown
    taken = [(counting & (sources == number)).any(axis=0) for number in range(len(papers))]
    picks = [(paper, own[paper.places]) for paper, own in zip(papers, taken, strict=True)]

    def gathered(field: str) -> NDArray[np.uint32]:
        return np.concatenate([paper.answers[field][picked] for paper, picked in picks])

    letters = np.concatenate([paper.letters[picked] for paper, picked in picks])
    lines = counting.any(axis=1)
    task = TASKS[papers[0].run.task]
    read = (letters < NO_LETTER) & (not task.judged and task.labels(1)[0].isalpha())
    return PooledRuns(
        kind,
        [each.run for each in papers],
        marks[lines].compress(shown, axis=1),
        sources[lines].compress(shown, axis=1),
        [paper for paper, picked in picks if picked.any()],
        left_out=int((short & shown).any(axis=1).sum()),
        input_tokens=int(gathered("input").sum()),
        output_tokens=int(gathered("output").sum()),
        letters=LetterBias.of(_by_letter(letters[read]), _by_letter(gathered("key")[read])),
        rule_differences=int(np.count_nonzero(gathered("letter") != gathered("strict"))),
    )


def _repeat(papers: Sequence[RunScores], repeat: int, recordings: Clusters) -> tuple[Marks, NDArray[np.intp]]:
    """Each item's reply comes from the run that answered most of its recording, and of those the latest."""
    marks = np.full(len(recordings), Mark.UNASKED, np.uint8)
    sources, best = np.zeros(len(recordings), np.intp), np.zeros(len(recordings))
    for number, paper in enumerate(papers):
        if paper.run.repeat == repeat:
            replied = paper.marks < Mark.FAILED.value
            claim = np.bincount(recordings, replied)[recordings] * replied
            wins = (claim >= best) & (paper.marks != Mark.UNASKED.value)
            marks, sources = np.where(wins, paper.marks, marks), np.where(wins, number, sources)
            best = np.maximum(best, claim)
    return marks, sources


def _by_letter(codes: NDArray[np.uint32]) -> dict[str, int]:
    return dict(zip(ascii_uppercase, np.bincount(codes).tolist(), strict=False))
