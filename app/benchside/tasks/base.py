"""What a benchmark is to the evaluation code: a format, a prompt, an answer rule and metrics."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from string import ascii_uppercase
from typing import ClassVar

from benchside.analysis.answers import read_answer
from benchside.analysis.checks import BENCHMARK_CHECKS
from benchside.analysis.items import CHOICE_TASK, sorted_groups
from benchside.analysis.scoring import Outcome, Score, Tally, outcome_of_choice, tally_of
from benchside.core.errors import InputError
from benchside.formats.benchmark_questions import BenchmarkAnswer, BenchmarkQuestion, group_questions
from benchside.formats.conditions import BLIND, VIDEO_ONLY, Condition, cli_flag
from benchside.formats.timeline import Entry
from benchside.prompts import answer_requests
from benchside.prompts.answer_requests import AskedItem, RequestContext
from benchside.prompts.request import MAX_FRAMES, Request


@dataclass
class Dataset:
    """What a benchmark's files hold for one project. The mappings are by video."""

    title: str
    problems: dict[str, list[BenchmarkQuestion]]  # by task
    videos: dict[str, Path] = field(default_factory=dict)  # where the files themselves say so
    transcripts: dict[str, Path] = field(default_factory=dict)
    timelines: dict[str, list[Entry]] = field(default_factory=dict)
    durations: dict[str, float] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        asked = (each.video for own in self.problems.values() for each in own)
        return list(dict.fromkeys([*asked, *self.timelines]))


class Task:
    """One way to put items to a model and mark its replies. As it stands here, it is the method's own."""

    name = CHOICE_TASK
    title = "With options"
    templates: tuple[str, ...] = ("answer.txt",)  # a user's own replaces the first
    settings: ClassVar[Mapping[Condition, str]] = {}  # with what each gives, the usual one first
    options: frozenset[str] = frozenset()  # the parts of `Delivery` that it heeds, besides `frames`
    frames = MAX_FRAMES
    checks: frozenset[str] | None = None  # those that apply to its items, if not the method's
    shows_original = False  # the video goes as it was published, not from the small copy
    judged = False  # its answers are open, and a model marks them
    groups: tuple[str, ...] = ()  # it asks these of the method's items, having none of its own
    exportable = True  # vqa.json can hold its items
    categorised = False  # scores are also broken down by `Problem.category`
    accuracy_label = ""  # what its own accuracy is called, where that is not the share of correct replies
    accuracy_note = ""  # and how it differs

    @property
    def item_task(self) -> str:
        return CHOICE_TASK if self.groups else self.name

    def asks(self, task: str, group: str) -> bool:
        """Whether an item of that task and group is one of its own."""
        return task == self.item_task and (not self.groups or group in self.groups)

    def setting(self, flags: Condition) -> Condition:
        """What the command's flags come to."""
        return flags.checked()

    def labels(self, count: int) -> Sequence[str]:
        return ascii_uppercase[:count]

    def form(self, options: Sequence[str], key: int) -> tuple[dict[str, str], str]:
        """The options by label, and the correct label. An open question has neither."""
        labels = self.labels(len(options))
        return ({}, "") if self.judged else (dict(zip(labels, options, strict=True)), labels[key])

    def request(self, occasion: RequestContext, asked: AskedItem) -> Request:
        return answer_requests.answer_request(occasion, asked, self.templates[0])

    def insist(self, occasion: RequestContext, request: Request, reply: str) -> Request | None:
        """The request to make instead, if the reply will not do."""
        return None

    def read(self, reply: str, choices: Mapping[str, str]) -> str | None:
        """The label that the reply picks."""
        return read_answer(reply, choices)

    def mark(self, reply: str, choices: Mapping[str, str], correct: str) -> tuple[str | None, Outcome | None]:
        """The label that a reply picks, and what that comes to. An open answer waits for its judge."""
        if self.judged and reply.strip():
            return None, None
        label = self.read(reply, choices)
        return label, outcome_of_choice(label, correct)

    def tally(self, answers: Sequence[BenchmarkAnswer]) -> Tally:
        return tally_of(answers)

    def score(self, answers: Sequence[BenchmarkAnswer], by: str = "group") -> Score:
        def tallies(what: str) -> dict[str, Tally]:
            names = sorted_groups(set(group_questions([each.problem for each in answers], what)) - {""})
            return {
                name: self.tally([each for each in answers if getattr(each.problem, what) == name])
                for name in names
            }

        categories = tallies("category") if self.categorised else {}
        return Score(self.tally(answers), tallies(by), categories=categories)


class Benchmark(Task):
    """A task with files of its own. The signs tell those from the first of their text."""

    settings: ClassVar[Mapping[Condition, str]] = {VIDEO_ONLY: "The video", BLIND: "The question alone"}
    checks: frozenset[str] | None = BENCHMARK_CHECKS
    questions_pattern: re.Pattern[str]
    answers_pattern: re.Pattern[str]

    @property
    def default_condition(self) -> Condition:
        return next(iter(self.settings))

    def setting(self, flags: Condition) -> Condition:
        if finer := set(flags.checked().flags) - {"no_video", "only_video", "no_text"}:
            raise InputError(f"{self.title} has nothing for {cli_flag(min(finer))} to change. Leave it out.")
        has_text = flags.has_text and any(each.has_text for each in self.settings)
        return next(
            each for each in self.settings if (each.no_video, each.has_text) == (flags.no_video, has_text)
        )

    def awaits_judge(self, answer: BenchmarkAnswer) -> bool:
        return self.judged and not answer.verdict and bool((answer.reply or "").strip())

    def read_questions(self, path: Path, read: Callable[[Path], bytes]) -> list[Dataset]:
        raise NotImplementedError

    def read_answers(
        self, data: bytes, path: Path, problems: Sequence[BenchmarkQuestion]
    ) -> list[BenchmarkAnswer]:
        """An answer to a question that is not among `problems` has a problem without an id."""
        raise NotImplementedError

    def questions_in(self, data: bytes, path: Path) -> list[Dataset]:
        """What a file of answers can stand in for, where nobody has the questions."""
        return []

    def model_from_path(self, path: Path) -> str:
        """Whose answers a file holds, as far as its path tells."""
        return path.stem

    def write_answers(
        self, label: str, answers: Sequence[BenchmarkAnswer], problems: Sequence[BenchmarkQuestion]
    ) -> dict[str, bytes]:
        """Files by their paths. `label` names the run, which may have asked only some of the `problems`."""
        raise NotImplementedError


def json_key_pattern(*keys: str) -> re.Pattern[str]:
    """Finds a JSON object that has one of these keys."""
    return re.compile(rf'"(?:{"|".join(keys)})"\s*:')


def answer_per_problem(
    answers: Sequence[BenchmarkAnswer], problems: Sequence[BenchmarkQuestion]
) -> list[BenchmarkAnswer]:
    """One for each problem, for files that go by order alone."""
    given = {(each.problem.video, each.problem.group, each.problem.id): each for each in answers}
    return [given.get((each.video, each.group, each.id), BenchmarkAnswer(each)) for each in problems]
