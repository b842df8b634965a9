"""A benchmark's questions and a model's answers, whichever benchmark's files they come from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from benchside.core.times import Period

MAX_OPTIONS = 250  # the leaderboard packs an answer into a byte
CORRECT, INCORRECT = "correct", "incorrect"


@dataclass(frozen=True)
class BenchmarkQuestion:
    """`options` are in the order in which they are asked. An open question has only its answer."""

    video: str
    id: str
    group: str
    question: str
    options: tuple[str, ...]
    key: int = 0  # the answer's place
    position: int = 0  # its place in the list that predictions follow
    category: str = ""  # a second way to break scores down, such as by difficulty
    cluster: str = ""  # problems of one video that share it are not independent
    moment: Period | None = None  # what it is about
    window: Period | None = None  # the stretch that goes with it
    caveat: str = ""  # where its file contradicts itself
    extra: dict[str, Any] = field(default_factory=dict)

    @property
    def answer(self) -> str:
        return self.options[self.key]

    @property
    def distractors(self) -> tuple[str, ...]:
        return self.options[: self.key] + self.options[self.key + 1 :]


@dataclass(frozen=True)
class JudgeVerdict:
    """What a judge made of an open answer. Published files have other words than the two that count."""

    word: str
    score: float
    reason: str


@dataclass(frozen=True)
class BenchmarkAnswer:
    """A failed call has an `error`. A published file may have stored a `choice` for it all the same."""

    problem: BenchmarkQuestion
    reply: str | None = None
    choice: int | None = None  # the place of the option that it picks
    error: str | None = None
    verdict: JudgeVerdict | None = None

    @property
    def is_correct(self) -> bool:
        return self.verdict.word == CORRECT if self.verdict else self.choice == self.problem.key


def group_questions(problems: Sequence[BenchmarkQuestion], what: str) -> dict[str, list[BenchmarkQuestion]]:
    """The problems of each video, or of each group, in their file's order."""
    lists: dict[str, list[BenchmarkQuestion]] = {}
    for problem in sorted(problems, key=lambda each: each.position):
        lists.setdefault(getattr(problem, what), []).append(problem)
    return lists
