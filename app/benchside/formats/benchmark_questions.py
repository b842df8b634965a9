"""A benchmark's questions and a model's answers, whichever benchmark's files they come from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from benchside.core.grouping import grouped
from benchside.core.times import Period

MAX_OPTIONS = 250  # the leaderboard packs an answer into a byte
CORRECT, INCORRECT = "correct", "incorrect"
ROW_ID = "row_id"  # the key in `extra` of a question's id in one of Benchside's exports


@dataclass(frozen=True)
class BenchmarkQuestion:
    """`options` are in the order in which they are asked. An open question's only option is its answer."""

    video: str
    id: str
    group: str
    question: str
    options: tuple[str, ...]
    key: int = 0  # the index of the correct option
    position: int = 0  # its index in its file, whose order predictions follow
    category: str = ""  # a second way to break scores down, such as by difficulty
    cluster: str = ""  # questions with the same video and cluster are not statistically independent
    moment: Period | None = None  # the part of the video that the question is about
    window: Period | None = None  # the part of the video that is shown with the question
    caveat: str = ""  # a warning that the file contradicts itself about this question
    extra: dict[str, Any] = field(default_factory=dict)
    # Only Benchside's own exports have the rest.
    labels: tuple[str, ...] = ()
    current_point: str | None = None
    contrast_set: str | None = None

    @property
    def answer(self) -> str:
        return self.options[self.key]

    @property
    def distractors(self) -> tuple[str, ...]:
        return self.options[: self.key] + self.options[self.key + 1 :]


@dataclass(frozen=True)
class JudgeVerdict:
    """A judge's grade of an open answer. In published files, `word` is not always CORRECT or INCORRECT."""

    word: str
    score: float
    reason: str


@dataclass(frozen=True)
class BenchmarkAnswer:
    """A failed call has an `error`. A published file may have stored a `choice` for it all the same."""

    question: BenchmarkQuestion
    reply: str | None = None
    choice: int | None = None  # the index of the chosen option
    error: str | None = None
    verdict: JudgeVerdict | None = None

    @property
    def is_correct(self) -> bool:
        return self.verdict.word == CORRECT if self.verdict else self.choice == self.question.key


def group_questions(questions: Sequence[BenchmarkQuestion], by: str) -> dict[str, list[BenchmarkQuestion]]:
    """Group questions by the field named `by`, such as "video". Each group is in the file's order."""
    in_order = sorted(questions, key=lambda question: question.position)
    return dict(grouped(in_order, lambda question: getattr(question, by)))
