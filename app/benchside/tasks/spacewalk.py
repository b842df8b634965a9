"""Spacewalk-18's three tasks."""

import json
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any, ClassVar

from benchside.analysis import steps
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
from benchside.tasks import spacewalk_context as context
from benchside.tasks.base import Benchmark, Dataset, filled_out, sign
from benchside.tasks.spacewalk_folder import TITLE, Folder

SHOWN_SECONDS = 30  # around a moment, at the review desk
_NO_PREDICTION = "The file has no prediction."
_NUMBERS = re.compile(r"(?<![\w.])\d{1,3}(?!\w|\.\d)")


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

    def paired(
        self, document: object, problems: Sequence[Problem], name: str
    ) -> list[tuple[Any, Problem, str]]:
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
        return {
            f"{self.stem}_{label}_predictions.json": files.write_predictions(
                self.predictions(answers, problems)
            )
        }


class QuestionAnswering(Spacewalk):
    name = "spacewalk-qa"
    title = f"{TITLE} questions"
    stem = "question_answering"
    questions_sign = sign("question_id")
    answers_sign = re.compile(r"\A\s*\[\s*(\d+|null)\s*[,\]]")

    def problems(self, data: bytes, name: str, folder: Folder) -> Iterator[Problem]:
        return iter(files.read_questions(data, name))

    def windows(self, occasion: Occasion, asked: Asked) -> list[Period]:
        return [asked.clip] if asked.clip else []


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

    def paired(
        self, document: object, problems: Sequence[Problem], name: str
    ) -> list[tuple[Any, Problem, str]]:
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


class Retrieval(Timed):
    name = "spacewalk-retrieval"
    title = f"{TITLE} retrieval"
    stem = "retrieval"
    questions_sign = sign("query_frame_index")
    answers_sign = re.compile(r'\A\s*\{\s*"[^"]*"\s*:\s*\[\s*(null\s*,\s*)*[01]\s*[,\]]')

    def problems(self, data: bytes, name: str, folder: Folder) -> Iterator[Problem]:
        annotation = folder.segments
        for video, triplets in files.read_triplets(data, name).items():
            ends = [each.end for each in annotation.get(video, [])]
            for position, (query, candidates, label) in enumerate(triplets):
                yield _problem(
                    video,
                    position,
                    query,
                    "retrieval",
                    question=f"Which moment is in the same step as the one at {query / FPS:.0f}s?",
                    options=tuple(str(Period(each / FPS - 1, each / FPS + 1)) for each in candidates),
                    key=label,
                    cluster=f"segment {bisect_right(ends, query)}" if ends else "",
                )


class StepRecognition(Timed):
    name = "spacewalk-steps"
    title = f"{TITLE} steps"
    stem = "step_recognition"
    templates = ("spacewalk_steps.txt", "spacewalk_context.txt")
    questions_sign = sign("frame_index", "frame_start")
    answers_sign = sign("prediction")

    def problems(self, data: bytes, name: str, folder: Folder) -> Iterator[Problem]:
        if folder.task_file.name == files.ANNOTATION:
            return
        for video, samples in files.read_samples(data, name, folder.steps).items():
            reaches = steps.reaches([each.frame for each in samples], folder.annotation.get(video, []))
            options = tuple(folder.steps.get(video, ()))
            for position, ((frame, label), reach) in enumerate(zip(samples, reaches, strict=True)):
                yield _problem(
                    video,
                    position,
                    frame,
                    "step recognition",
                    question=f"Which step is under way at {frame / FPS:.0f}s?",
                    options=options,
                    key=label,
                    cluster=f"step {label}",
                    extra={"reach": [list(each) for each in reach.items()]},
                )

    def labels(self, count: int) -> Sequence[str]:
        return [str(number) for number in range(count)]

    def read(self, reply: str, choices: Mapping[str, str]) -> str | None:
        choice, _ = _read_steps(reply, len(choices))
        return None if choice is None else str(choice)

    def answer(self, value: object, problem: Problem, place: str) -> Answer:
        row, count = Record(value, place), len(problem.options)
        choice, scores = row.whole("prediction", count), row.get("score")
        if scores is not None and not _are_scores(scores, count):
            raise row.error(f"“score” should hold {count} numbers, one for each step, and nothing else.")
        return Answer(problem, json.dumps({"prediction": choice, "score": scores}), choice)

    def prediction(self, answer: Answer) -> object:
        _, scores = _read_steps(answer.reply or "", len(answer.problem.options))
        return (
            None
            if answer.choice is None
            else {"prediction": answer.choice} | ({"score": scores} if scores else {})
        )

    def figures(self, answers: Sequence[Answer]) -> dict[str, float | None]:
        count = len(answers[0].problem.options)
        scores = [_read_steps(each.reply or "", count)[1] for each in answers]
        reaches = [dict(each.problem.extra.get("reach", ())) for each in answers]
        labels, table = (
            [each.problem.key for each in answers],
            [own or [-float("inf")] * count for own in scores],
        )
        return {
            "map": steps.mean_average_precision(labels, table) if any(scores) else None,
            "iou": steps.mean_iou([each.choice for each in answers], reaches),
        }


def _problem(video: str, position: int, frame: int, group: str, **rest: Any) -> Problem:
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


def _read_steps(reply: str, count: int) -> tuple[int | None, list[float] | None]:
    """The step and each one's score: from a prediction in JSON, else by the last line's ranking."""
    try:
        match json.loads(reply):
            case {"prediction": int(choice), **rest} if choice in range(count):
                scores: Any = rest.get("score")
                return choice, scores if _are_scores(scores, count) else None
    except (ValueError, RecursionError):
        pass
    lines = (_NUMBERS.findall(line) for line in reversed(reply.rpartition("</think>")[2].splitlines()))
    ranking = list(dict.fromkeys(map(int, next(filter(None, lines), []))))
    if not ranking or ranking[0] >= count:
        return None, None
    return ranking[0], [1 / (ranking.index(step) + 1) if step in ranking else 0 for step in range(count)]


def _are_scores(value: Any, count: int) -> bool:
    return isinstance(value, list) and len(value) == count and set(map(type, value)) <= {int, float}
