"""The base classes of tasks. A task supplies a file format, a prompt, an answer rule and metrics."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from string import ascii_uppercase
from typing import ClassVar

from benchside.analysis.answers import PARSER_VERSION, read_answer
from benchside.analysis.checks import BENCHMARK_CHECKS
from benchside.analysis.items import CHOICE_TASK, sorted_groups
from benchside.analysis.scoring import Outcome, Score, Tally, outcome_of_choice, tally_of
from benchside.core.errors import InputError
from benchside.core.grouping import grouped
from benchside.formats.benchmark_questions import BenchmarkAnswer, BenchmarkQuestion
from benchside.formats.conditions import BLIND, FLAG_TITLES, VIDEO_ONLY, Condition
from benchside.formats.timeline import Entry
from benchside.prompts.answer_requests import AskedItem, RequestContext, answer_request
from benchside.prompts.request import MAX_FRAMES, Request

Questions = Sequence[BenchmarkQuestion]
Answers = Sequence[BenchmarkAnswer]


@dataclass
class Dataset:
    """What a benchmark's files hold for one project. The mappings are by video."""

    title: str
    questions: dict[str, list[BenchmarkQuestion]]  # by task
    videos: dict[str, Path] = field(default_factory=dict)  # only those that the files point to
    transcripts: dict[str, Path] = field(default_factory=dict)
    timelines: dict[str, list[Entry]] = field(default_factory=dict)
    durations: dict[str, float] = field(default_factory=dict)
    intros: dict[str, float] = field(default_factory=dict)

    @property
    def video_names(self) -> list[str]:
        asked = (each.video for questions in self.questions.values() for each in questions)
        return list(dict.fromkeys([*asked, *self.timelines]))


class Task:
    """One way to ask a model items and mark its replies. The defaults are those of the method's own task."""

    name = CHOICE_TASK
    title = "With options"
    templates: tuple[str, ...] = ("answer.txt",)  # a user's own template replaces the first
    conditions: ClassVar[Mapping[Condition, str]] = {}  # each with a description, the default first
    delivery_fields: frozenset[str] = (
        frozenset()
    )  # the fields of `DeliveryOptions` that it uses, besides `frames`
    frames = MAX_FRAMES
    checks: frozenset[str] | None = None  # the checks for its items; None means the method's checks
    shows_original = False  # the video goes as it was published, not from the small copy
    is_published = False  # its items bring their own prompts, videos and frame times
    has_answers = True  # without them, nothing is scored
    judged = False  # its answers are open, and a model marks them
    groups: tuple[str, ...] = ()  # if set, it has no items of its own, and asks these groups of the method's
    exportable = True  # vqa.json can hold its items
    scored_by = "group"  # the field of `BenchmarkQuestion` by which scores are broken down
    categorised = False  # scores are also broken down by `BenchmarkQuestion.category`
    accuracy_label = ""  # the name of its accuracy, if that is not the share of correct replies
    accuracy_note = ""  # how that accuracy differs

    @property
    def parser_version(self) -> int | None:
        """None where replies are not read by Benchside's parser, but by a judge or by a fixed rule."""
        return None if self.judged else PARSER_VERSION

    @property
    def has_method_options(self) -> bool:
        """Whether it asks the method's items with their options, which can rotate and form contrast sets."""
        return self.name == CHOICE_TASK or self.is_published

    @property
    def item_task(self) -> str:
        return CHOICE_TASK if self.groups else self.name

    def asks(self, task: str, group: str) -> bool:
        """Whether this task asks the items of that task and group."""
        return task == self.item_task and (not self.groups or group in self.groups)

    def condition_for(self, flags: Condition) -> Condition:
        """The condition that the command's flags amount to for this task."""
        return flags.checked()

    def labels(self, count: int) -> Sequence[str]:
        return ascii_uppercase[:count]

    def labelled_options(self, options: Sequence[str], key: int) -> tuple[dict[str, str], str]:
        """The options by label, and the correct label. An open question has neither."""
        labels = self.labels(len(options))
        return ({}, "") if self.judged else (dict(zip(labels, options, strict=True)), labels[key])

    def request(self, context: RequestContext, item: AskedItem) -> Request:
        return answer_request(context, item, self.templates[0])

    def retry_request(self, context: RequestContext, request: Request, reply: str) -> Request | None:
        """Return a request to try instead if the reply is not acceptable, or None if it is."""
        return None

    def read(self, reply: str, choices: Mapping[str, str]) -> str | None:
        """The label that the reply picks."""
        return read_answer(reply, choices)

    def mark(self, reply: str, choices: Mapping[str, str], correct: str) -> tuple[str | None, Outcome | None]:
        """Return the label that a reply picks and its outcome. An open answer has neither until judged."""
        if self.judged and reply.strip():
            return None, None
        label = self.read(reply, choices)
        return label, outcome_of_choice(label, correct)

    def tally(self, answers: Answers) -> Tally:
        return tally_of(answers)

    def score(self, answers: Answers) -> Score:
        def tallies(attribute: str) -> dict[str, Tally]:
            groups = grouped(answers, lambda each: getattr(each.question, attribute))
            return {name: self.tally(groups[name]) for name in sorted_groups(set(groups) - {""})}

        categories = tallies("category") if self.categorised else {}
        return Score(self.tally(answers), tallies(self.scored_by), categories=categories)


class Benchmark(Task):
    """A task with its own file formats. The two patterns recognise its files from their first bytes."""

    conditions: ClassVar[Mapping[Condition, str]] = {VIDEO_ONLY: "The video", BLIND: "The question alone"}
    checks: frozenset[str] | None = BENCHMARK_CHECKS
    questions_pattern: re.Pattern[str]
    answers_pattern: re.Pattern[str]

    @property
    def default_condition(self) -> Condition:
        return next(iter(self.conditions))

    def condition_for(self, flags: Condition) -> Condition:
        if unsupported := set(flags.checked().flags) - {"no_video", "only_video", "no_text"}:
            raise InputError(
                f"{self.title} has nothing for “{FLAG_TITLES[min(unsupported)]}” to change. Leave it out."
            )
        wanted = flags.no_video, flags.has_text and any(each.has_text for each in self.conditions)
        return next(each for each in self.conditions if (each.no_video, each.has_text) == wanted)

    def awaits_judge(self, answer: BenchmarkAnswer) -> bool:
        return self.judged and not answer.verdict and bool((answer.reply or "").strip())

    def read_questions(self, path: Path) -> list[Dataset]:
        raise NotImplementedError

    def read_answers(self, data: bytes, path: Path, questions: Questions) -> list[BenchmarkAnswer]:
        """An answer that matches none of `questions` gets a question without an id."""
        raise NotImplementedError

    def questions_from_answers(self, data: bytes, path: Path) -> list[Dataset]:
        """Recover the questions from a file of answers, for formats that repeat them there."""
        return []

    def model_from_path(self, path: Path) -> str:
        """Guess from a file's path which model's answers it holds."""
        return path.stem

    def write_answers(self, label: str, answers: Answers, questions: Questions) -> dict[str, bytes]:
        """Return file contents by path. `label` names the run, which may have skipped some `questions`."""
        raise NotImplementedError


def json_key_pattern(*keys: str) -> re.Pattern[str]:
    return re.compile(rf'"(?:{"|".join(keys)})"\s*:')


def answer_per_question(answers: Answers, questions: Questions) -> list[BenchmarkAnswer]:
    """Give every question an answer, empty if need be, for formats that match them by position."""
    by_id = {(each.question.video, each.question.group, each.question.id): each for each in answers}
    return [by_id.get((each.video, each.group, each.id), BenchmarkAnswer(each)) for each in questions]
