"""Base classes for Spacewalk-18's three tasks, and for the two that ask about moments."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any, ClassVar

from benchside.analysis.scoring import Tally
from benchside.core.errors import InputError
from benchside.core.grouping import grouped
from benchside.core.times import Period
from benchside.formats import spacewalk as files
from benchside.formats.benchmark_questions import BenchmarkAnswer, BenchmarkQuestion, group_questions
from benchside.formats.conditions import BLIND, TEXT_ONLY, VIDEO_ONLY, Condition
from benchside.formats.files import read_file
from benchside.formats.jsonfile import read_json
from benchside.formats.records import JsonRecord
from benchside.formats.spacewalk import FPS
from benchside.prompts.answer_requests import AskedItem, RequestContext
from benchside.prompts.request import Request
from benchside.tasks.base import Answers, Benchmark, Dataset, Questions, answer_per_question
from benchside.tasks.spacewalk.excerpts import excerpt_request, window_around
from benchside.tasks.spacewalk.folder import SpacewalkFolder

SHOWN_SECONDS = 30  # how much video a reviewer sees around a moment
_NO_PREDICTION = "The file has no prediction."

PairedPredictions = list[tuple[Any, BenchmarkQuestion, str]]  # prediction, question, place in the file


class SpacewalkTask(Benchmark):
    templates: tuple[str, ...] = ("spacewalk_choice.txt", "spacewalk_context.txt")
    conditions: ClassVar[Mapping[Condition, str]] = {
        Condition(): "The silent video and the transcript",
        VIDEO_ONLY: "The silent video",
        TEXT_ONLY: "The transcript",
        BLIND: "The question alone",
    }
    stem: str  # how the names of its files begin

    def parse_questions(self, data: bytes, name: str, folder: SpacewalkFolder) -> Iterator[BenchmarkQuestion]:
        raise NotImplementedError

    def windows(self, context: RequestContext, item: AskedItem) -> list[Period]:
        raise NotImplementedError

    def request(self, context: RequestContext, item: AskedItem) -> Request:
        return excerpt_request(context, item, self.templates, self.windows(context, item))

    def read_questions(self, path: Path) -> list[Dataset]:
        folder = SpacewalkFolder(path)
        return folder.datasets(self.name, list(self.parse_questions(read_file(path), str(path), folder)))

    def read_answers(self, data: bytes, path: Path, questions: Questions) -> list[BenchmarkAnswer]:
        if not questions:
            raise InputError(f"{path} holds predictions alone. Name their ground truth too, with --gt.")
        return [
            BenchmarkAnswer(question, error=_NO_PREDICTION)
            if value is None
            else self.parse_prediction(value, question, place)
            for value, question, place in self.pair_predictions(
                read_json(data, str(path)), questions, str(path)
            )
        ]

    def pair_predictions(self, document: object, questions: Questions, name: str) -> PairedPredictions:
        return files.pair_predictions(document, sorted(questions, key=lambda each: each.position), name)

    def parse_prediction(self, value: object, question: BenchmarkQuestion, place: str) -> BenchmarkAnswer:
        choice = JsonRecord({"prediction": value}, place).integer("prediction", len(question.options))
        return BenchmarkAnswer(question, self.labels(choice + 1)[-1], choice)

    def prediction(self, answer: BenchmarkAnswer) -> object:
        return answer.choice

    def predictions(self, answers: Answers, questions: Questions) -> object:
        in_order = sorted(questions, key=lambda each: each.position)
        return [self.prediction(each) for each in answer_per_question(answers, in_order)]

    def model_from_path(self, path: Path) -> str:
        return re.sub(rf"^{self.stem}_(?!(train|val|test)$)", "", path.stem.removesuffix("_predictions"))

    def write_answers(self, label: str, answers: Answers, questions: Questions) -> dict[str, bytes]:
        data = files.write_predictions(self.predictions(answers, questions))
        return {f"{self.stem}_{label}_predictions.json": data}


class TimedSpacewalkTask(SpacewalkTask):
    """Samples are moments of a video. Each figure is worked out for each video, and then averaged."""

    delivery_fields = frozenset({"context_seconds"})
    checks = frozenset()
    scored_by = "video"
    exportable = False
    accuracy_label = "mean of videos"
    accuracy_note = "The benchmark’s own figures are worked out for each video, and then averaged."

    def windows(self, context: RequestContext, item: AskedItem) -> list[Period]:
        moments = [item.reference, *map(Period.parse, item.choices.values())]
        seconds, duration = context.delivery.context_seconds, context.material.duration
        return [window_around(each.middle, seconds, duration) for each in moments if each]

    def pair_predictions(self, document: object, questions: Questions, name: str) -> PairedPredictions:
        lists, videos = JsonRecord(document, name), group_questions(questions, "video")
        if (unknown := next((video for video in lists.names() if video not in videos), None)) is not None:
            raise lists.error(f"the ground truth has no video “{unknown}”. Check that it is the right split.")
        return [
            each
            for video, of_video in videos.items()
            for each in files.pair_predictions(lists.require(video), of_video, f"{name}, {video}")
        ]

    def predictions(self, answers: Answers, questions: Questions) -> object:
        as_list, videos = super().predictions, group_questions(questions, "video")
        return {video: as_list(answers, of_video) for video, of_video in videos.items()}

    def figures(self, answers: Answers) -> dict[str, float | None]:
        """Compute the benchmark's own metrics from the answers for one video."""
        return {}

    def tally(self, answers: Answers) -> Tally:
        videos = grouped(answers, lambda each: each.question.video).values()
        rows = [self.figures(of_video) for of_video in videos]
        known = {name: [value for row in rows if (value := row[name]) is not None] for name in rows[0]}
        return replace(
            super().tally(answers),
            accuracy=fmean(100 * fmean(each.is_correct for each in of_video) for of_video in videos),
            figures={name: fmean(values) for name, values in known.items() if values},
        )


def question_at(video: str, position: int, frame: int, group: str, **rest: Any) -> BenchmarkQuestion:
    time = frame / FPS
    id_, moment, window = f"{video}/{position}", Period(time, time), window_around(time, SHOWN_SECONDS, None)
    return BenchmarkQuestion(video, id_, group, position=position, moment=moment, window=window, **rest)
