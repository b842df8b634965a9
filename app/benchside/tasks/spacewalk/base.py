"""What the three tasks share, and what the two timed ones do."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any, ClassVar

from benchside.analysis.scoring import Score, Tally
from benchside.core.errors import InputError
from benchside.core.times import Period
from benchside.formats import spacewalk as files
from benchside.formats.benchmark_questions import BenchmarkAnswer, BenchmarkQuestion, group_questions
from benchside.formats.conditions import BLIND, TEXT_ONLY, VIDEO_ONLY, Condition
from benchside.formats.jsonfile import read_json
from benchside.formats.records import JsonRecord
from benchside.formats.spacewalk import FPS
from benchside.prompts.answer_requests import AskedItem, RequestContext
from benchside.prompts.request import Request
from benchside.tasks.base import Benchmark, Dataset, answer_per_problem
from benchside.tasks.spacewalk import excerpts
from benchside.tasks.spacewalk.folder import SpacewalkFolder

SHOWN_SECONDS = 30  # around a moment, at the review desk
_NO_PREDICTION = "The file has no prediction."

Pairs = list[tuple[Any, BenchmarkQuestion, str]]  # a prediction, its problem, and its place in the file


class SpacewalkTask(Benchmark):
    templates: tuple[str, ...] = ("spacewalk_choice.txt", "spacewalk_context.txt")
    settings: ClassVar[Mapping[Condition, str]] = {
        Condition(): "The silent video and the transcript",
        VIDEO_ONLY: "The silent video",
        TEXT_ONLY: "The transcript",
        BLIND: "The question alone",
    }
    stem: str  # of its files' names

    def problems(self, data: bytes, name: str, folder: SpacewalkFolder) -> Iterator[BenchmarkQuestion]:
        raise NotImplementedError

    def windows(self, occasion: RequestContext, asked: AskedItem) -> list[Period]:
        raise NotImplementedError

    def request(self, occasion: RequestContext, asked: AskedItem) -> Request:
        return excerpts.excerpt_request(occasion, asked, self.templates, self.windows(occasion, asked))

    def read_questions(self, path: Path, read: Callable[[Path], bytes]) -> list[Dataset]:
        folder = SpacewalkFolder(path, read)
        return folder.datasets(self.name, list(self.problems(read(path), str(path), folder)))

    def read_answers(
        self, data: bytes, path: Path, problems: Sequence[BenchmarkQuestion]
    ) -> list[BenchmarkAnswer]:
        if not problems:
            raise InputError(f"{path} holds predictions alone. Name their ground truth too, with --gt.")
        return [
            BenchmarkAnswer(problem, error=_NO_PREDICTION)
            if value is None
            else self.answer(value, problem, place)
            for value, problem, place in self.paired(read_json(data, str(path)), problems, str(path))
        ]

    def paired(self, document: object, problems: Sequence[BenchmarkQuestion], name: str) -> Pairs:
        return files.pair_predictions(document, sorted(problems, key=lambda each: each.position), name)

    def answer(self, value: object, problem: BenchmarkQuestion, place: str) -> BenchmarkAnswer:
        choice = JsonRecord({"prediction": value}, place).whole("prediction", len(problem.options))
        return BenchmarkAnswer(problem, self.labels(choice + 1)[-1], choice)

    def prediction(self, answer: BenchmarkAnswer) -> object:
        return answer.choice

    def predictions(
        self, answers: Sequence[BenchmarkAnswer], problems: Sequence[BenchmarkQuestion]
    ) -> object:
        in_order = sorted(problems, key=lambda each: each.position)
        return [self.prediction(each) for each in answer_per_problem(answers, in_order)]

    def model_from_path(self, path: Path) -> str:
        return re.sub(rf"^{self.stem}_(?!(train|val|test)$)", "", path.stem.removesuffix("_predictions"))

    def write_answers(
        self, label: str, answers: Sequence[BenchmarkAnswer], problems: Sequence[BenchmarkQuestion]
    ) -> dict[str, bytes]:
        data = files.write_predictions(self.predictions(answers, problems))
        return {f"{self.stem}_{label}_predictions.json": data}


class TimedSpacewalkTask(SpacewalkTask):
    """Samples are moments of a video. Each figure is worked out for each video, and then averaged."""

    options = frozenset({"context_seconds"})
    checks = frozenset()
    exportable = False
    accuracy_label = "mean of videos"
    accuracy_note = "The benchmark’s own figures are worked out for each video, and then averaged."

    def windows(self, occasion: RequestContext, asked: AskedItem) -> list[Period]:
        moments = [asked.reference, *map(Period.parse, asked.choices.values())]
        seconds, duration = occasion.delivery.context_seconds, occasion.material.duration
        return [excerpts.window_around(each.middle, seconds, duration) for each in moments if each]

    def paired(self, document: object, problems: Sequence[BenchmarkQuestion], name: str) -> Pairs:
        lists, videos = JsonRecord(document, name), group_questions(problems, "video")
        if strays := [video for video in lists.names() if video not in videos]:
            raise lists.error(
                f"the ground truth has no video “{strays[0]}”. Check that it is the right split."
            )
        return [
            each
            for video, own in videos.items()
            for each in files.pair_predictions(lists.require(video), own, f"{name}, {video}")
        ]

    def predictions(
        self, answers: Sequence[BenchmarkAnswer], problems: Sequence[BenchmarkQuestion]
    ) -> object:
        of_video = super().predictions
        return {video: of_video(answers, own) for video, own in group_questions(problems, "video").items()}

    def figures(self, answers: Sequence[BenchmarkAnswer]) -> dict[str, float | None]:
        """Of one video."""
        return {}

    def tally(self, answers: Sequence[BenchmarkAnswer]) -> Tally:
        names = {each.problem.video for each in answers}
        videos = [[each for each in answers if each.problem.video == name] for name in names]
        measured = [self.figures(own) for own in videos]
        known = {
            name: [value for each in measured if (value := each[name]) is not None] for name in measured[0]
        }
        return replace(
            super().tally(answers),
            accuracy=fmean(100 * fmean(each.is_correct for each in own) for own in videos),
            figures={name: fmean(values) for name, values in known.items() if values},
        )

    def score(self, answers: Sequence[BenchmarkAnswer], by: str = "video") -> Score:
        return super().score(answers, by)


def problem_at(video: str, position: int, frame: int, group: str, **rest: Any) -> BenchmarkQuestion:
    time = frame / FPS
    window = excerpts.window_around(time, SHOWN_SECONDS, None)
    return BenchmarkQuestion(
        video,
        f"{video}/{position}",
        group,
        position=position,
        moment=Period(time, time),
        window=window,
        **rest,
    )
