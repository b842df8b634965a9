"""From runs to rows: which answers count, where a model has given several."""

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
from benchside.core.grouping import grouped
from benchside.db.tables import Run
from benchside.evaluation.leaderboard.packed_responses import NO_LETTER
from benchside.evaluation.leaderboard.revision_index import Mask
from benchside.evaluation.leaderboard.run_scores import Mark, Marks, RunScores
from benchside.tasks.registry import TASKS


class RowKey(NamedTuple):
    """Runs that share all of these make one row."""

    model: str
    setting: str
    temperature: float | None  # none where the model used its own
    variant: str
    prompt_version: str
    circular: bool
    judge: str
    thinking: str

    @classmethod
    def of(cls, run: Run) -> "RowKey":
        used = run.used
        return cls(
            run.model,
            run.setting,
            used.temperature,
            run.variant_used,
            run.prompt_version,
            run.circular,
            run.judge,
            used.thinking_phrase,
        )

    @property
    def id(self) -> str:
        fields = (
            tuple(self) if self.thinking else self[:-1]
        )  # so that earlier links to a row still lead to it
        return sha256(repr(fields).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class PooledRuns:
    """`marks` and `sources` have a row for each repeat and a column for each item shown."""

    key: RowKey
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
        left_out = (self.marks == Mark.UNPARSED).sum(axis=0) if self.key.judge else 0
        return np.asarray(self.times_asked - left_out)

    @cached_property
    def scores(self) -> ItemScores:
        """Each item's share of correct answers, so that repeats give it no more weight."""
        return np.asarray((self.marks == Mark.CORRECT).sum(axis=0) / np.maximum(self.times_counted, 1))

    @property
    def repeats(self) -> tuple[Mask, Mask]:
        """What each repeat got right, and what it was asked."""
        return self.marks == Mark.CORRECT.value, self.marks != Mark.UNASKED.value

    @cached_property
    def counts(self) -> dict[str, int]:
        """These count answers, except `unasked`, which counts items."""
        counts = {mark.name.lower(): int(np.count_nonzero(self.marks == mark.value)) for mark in Mark}
        return counts | {"unasked": int(np.count_nonzero(self.times_asked == 0))}

    @property
    def has_replies(self) -> bool:
        """A model that never replied, as when its name was mistyped, has no score."""
        return bool((self.marks < Mark.FAILED.value).any())

    @property
    def complete(self) -> bool:
        return not self.counts["failed"] and not self.counts["unasked"]


def pool_runs(runs: Iterable[RunScores], recordings: Clusters, shown: Mask) -> list[PooledRuns]:
    """The oldest run comes first. What counts is settled before `shown` applies, so that filters agree."""
    by_key = grouped(runs, lambda scores: RowKey.of(scores.run))
    return [_pool(key, alike, recordings, shown) for key, alike in by_key.items()]


def _pool(key: RowKey, runs: Sequence[RunScores], recordings: Clusters, shown: Mask) -> PooledRuns:
    numbers = sorted({each.run.repeat for each in runs})
    repeats = [_merge_runs(runs, number, recordings) for number in numbers]
    marks, sources = np.array([each for each, _ in repeats]), np.array([each for _, each in repeats])
    complete = np.array([np.bincount(recordings, row >= Mark.FAILED) == 0 for row in marks])
    partial = (~complete & complete.any(axis=0))[:, recordings] & (marks != Mark.UNASKED)
    marks[partial] = Mark.UNASKED
    counted = (marks != Mark.UNASKED) & shown
    taken = [(counted & (sources == number)).any(axis=0) for number in range(len(runs))]
    picks = [(scores, row[scores.item_indexes]) for scores, row in zip(runs, taken, strict=True)]

    def gathered(field: str) -> NDArray[np.uint32]:
        return np.concatenate([scores.answers[field][picked] for scores, picked in picks])

    letters = np.concatenate([scores.letters[picked] for scores, picked in picks])
    kept_repeats = counted.any(axis=1)
    task = TASKS[runs[0].run.task]
    has_letter = (letters < NO_LETTER) & (not task.judged and task.labels(1)[0].isalpha())
    return PooledRuns(
        key,
        [each.run for each in runs],
        marks[kept_repeats].compress(shown, axis=1),
        sources[kept_repeats].compress(shown, axis=1),
        [scores for scores, picked in picks if picked.any()],
        left_out=int((partial & shown).any(axis=1).sum()),
        input_tokens=int(gathered("input").sum()),
        output_tokens=int(gathered("output").sum()),
        letters=LetterBias.of(_by_letter(letters[has_letter]), _by_letter(gathered("key")[has_letter])),
        rule_differences=int(np.count_nonzero(gathered("letter") != gathered("strict"))),
    )


def _merge_runs(
    runs: Sequence[RunScores], repeat: int, recordings: Clusters
) -> tuple[Marks, NDArray[np.intp]]:
    """Each item's reply comes from the run that answered most of its recording, and of those the latest."""
    marks = np.full(len(recordings), Mark.UNASKED, np.uint8)
    sources, best = np.zeros(len(recordings), np.intp), np.zeros(len(recordings))
    for number, scores in enumerate(runs):
        if scores.run.repeat == repeat:
            replied = scores.marks < Mark.FAILED.value
            replies_in_recording = np.bincount(recordings, replied)[recordings] * replied
            wins = (replies_in_recording >= best) & (scores.marks != Mark.UNASKED.value)
            marks, sources = np.where(wins, scores.marks, marks), np.where(wins, number, sources)
            best = np.maximum(best, replies_in_recording)
    return marks, sources


def _by_letter(codes: NDArray[np.uint32]) -> dict[str, int]:
    return dict(zip(ascii_uppercase, np.bincount(codes).tolist(), strict=False))
