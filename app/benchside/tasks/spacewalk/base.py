"""What the three tasks share, and what the two timed ones do."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any, ClassVar

from benchside.analysis.items import Period
from benchside.analysis.scoring import Score, Tally
from benchside.analysis.settings import BLIND, TEXT_ONLY, VIDEO_ONLY, Setting
from benchside.errors import InputError
from benchside.formats import spacewalk as files
from benchside.formats.jsonfile import read_json
from benchside.formats.problems import Answer, Problem, by_place
from benchside.formats.records import Record
from benchside.formats.spacewalk import FPS
from benchside.prompts.answering import Asked, Occasion
from benchside.prompts.request import Request
from benchside.tasks.base import Benchmark, Dataset, filled_out
from benchside.tasks.spacewalk import context
from benchside.tasks.spacewalk.folder import Folder

SHOWN_SECONDS = 30  # around a moment, at the review desk
_NO_PREDICTION = "The file has no prediction."

Pairs = list[tuple[Any, Problem, str]]  # a prediction, its problem, and its place in the file


class Spacewalk(Benchmark):
    templates: tuple[str, ...] = ("spacewalk_choice.txt", "spacewalk_context.txt")
    settings: ClassVar[Mapping[Setting, str]] = {
        Setting(): "The silent video and the transcript",
        VIDEO_ONLY: "The silent video",
        TEXT_ONLY: "The transcript",
        BLIND: "The question alone",
    }
    stem: str  # of its files' names

    def problems(self, data: bytes, name: str, folder: Folder) -> Iterator[Problem]:
        raise NotImplementedError

    def windows(self, occasion: Occasion, asked: Asked) -> list[Period]:
        raise NotImplementedError

    def request(self, occasion: Occasion, asked: Asked) -> Request:
        return context.request(occasion, asked, self.templates, self.windows(occasion, asked))

    def read_questions(self, path: Path, read: Callable[[Path], bytes]) -> list[Dataset]:
        folder = Folder(path, read)
        return folder.datasets(self.name, list(self.problems(read(path), str(path), folder)))

    def read_answers(self, data: bytes, path: Path, problems: Sequence[Problem]) -> list[Answer]:
        if not problems:
            raise InputError(f"{path} holds predictions alone. Name their ground truth too, with --gt.")
        return [
            Answer(problem, error=_NO_PREDICTION) if value is None else self.answer(value, problem, place)
            for value, problem, place in self.paired(read_json(data, str(path)), problems, str(path))
        ]

    def paired(self, document: object, problems: Sequence[Problem], name: str) -> Pairs:
        return files.paired(document, sorted(problems, key=lambda each: each.position), name)

    def answer(self, value: object, problem: Problem, place: str) -> Answer:
        choice = Record({"prediction": value}, place).whole("prediction", len(problem.options))
        return Answer(problem, self.labels(choice + 1)[-1], choice)

    def prediction(self, answer: Answer) -> object:
        return answer.choice

    def predictions(self, answers: Sequence[Answer], problems: Sequence[Problem]) -> object:
        in_order = sorted(problems, key=lambda each: each.position)
        return [self.prediction(each) for each in filled_out(answers, in_order)]

    def model_of(self, path: Path) -> str:
        return re.sub(rf"^{self.stem}_(?!(train|val|test)$)", "", path.stem.removesuffix("_predictions"))

    def write_answers(
        self, label: str, answers: Sequence[Answer], problems: Sequence[Problem]
    ) -> dict[str, bytes]:
        data = files.write_predictions(self.predictions(answers, problems))
        return {f"{self.stem}_{label}_predictions.json": data}


class Timed(Spacewalk):
    """Samples are moments of a video. Each figure is worked out for each video, and then averaged."""

    options = frozenset({"context_seconds"})
    checks = frozenset()
    exportable = False
    accuracy_is = "mean of videos"
    accuracy_note = "The benchmark’s own figures are worked out for each video, and then averaged."

    def windows(self, occasion: Occasion, asked: Asked) -> list[Period]:
        moments = [asked.reference, *map(Period.parse, asked.choices.values())]
        seconds, duration = occasion.delivery.context_seconds, occasion.material.duration
        return [context.around(each.middle, seconds, duration) for each in moments if each]

    def paired(self, document: object, problems: Sequence[Problem], name: str) -> Pairs:
        lists, videos = Record(document, name), by_place(problems, "video")
        if strays := [video for video in lists.names() if video not in videos]:
            raise lists.error(
                f"the ground truth has no video “{strays[0]}”. Check that it is the right split."
            )
        return [
            each
            for video, own in videos.items()
            for each in files.paired(lists.require(video), own, f"{name}, {video}")
        ]

    def predictions(self, answers: Sequence[Answer], problems: Sequence[Problem]) -> object:
        of_video = super().predictions
        return {video: of_video(answers, own) for video, own in by_place(problems, "video").items()}

    def figures(self, answers: Sequence[Answer]) -> dict[str, float | None]:
        """Of one video."""
        return {}

    def tally(self, answers: Sequence[Answer]) -> Tally:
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

    def score(self, answers: Sequence[Answer], by: str = "video") -> Score:
        return super().score(answers, by)


def problem_at(video: str, position: int, frame: int, group: str, **rest: Any) -> Problem:
    time = frame / FPS
    window = context.around(time, SHOWN_SECONDS, None)
    return Problem(
        video,
        f"{video}/{position}",
        group,
        position=position,
        moment=Period(time, time),
        window=window,
        **rest,
    )
