"""The task of naming the step that is under way at a moment."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from benchside.analysis.spacewalk_metrics import label_coverage, mean_average_precision, mean_iou
from benchside.core.reasoning import final_text
from benchside.formats import spacewalk as files
from benchside.formats.benchmark_questions import BenchmarkAnswer, BenchmarkQuestion
from benchside.formats.records import JsonRecord
from benchside.formats.spacewalk import FPS
from benchside.tasks.base import json_key_pattern
from benchside.tasks.spacewalk.base import TimedSpacewalkTask, question_at
from benchside.tasks.spacewalk.folder import TITLE, SpacewalkFolder

_NUMBERS = re.compile(r"(?<![\w.])\d{1,3}(?!\w|\.\d)")


class StepRecognition(TimedSpacewalkTask):
    name = "spacewalk-steps"
    title = f"{TITLE} steps"
    stem = "step_recognition"
    templates = ("spacewalk_steps.txt", "spacewalk_context.txt")
    questions_pattern = json_key_pattern("frame_index", "frame_start")
    answers_pattern = json_key_pattern("prediction")

    def parse_questions(self, data: bytes, name: str, folder: SpacewalkFolder) -> Iterator[BenchmarkQuestion]:
        if folder.task_file.name == files.ANNOTATION_FILE:
            return
        for video, samples in files.read_samples(data, name, folder.steps).items():
            coverages = label_coverage([each.frame for each in samples], folder.annotation.get(video, []))
            options = tuple(folder.steps.get(video, ()))
            for position, ((frame, label), coverage) in enumerate(zip(samples, coverages, strict=True)):
                yield question_at(
                    video,
                    position,
                    frame,
                    "step recognition",
                    question=f"Which step is under way at {frame / FPS:.0f}s?",
                    options=options,
                    key=label,
                    cluster=f"step {label}",
                    extra={"reach": [list(each) for each in coverage.items()]},
                )

    def labels(self, count: int) -> Sequence[str]:
        return [str(number) for number in range(count)]

    def read(self, reply: str, choices: Mapping[str, str]) -> str | None:
        choice, _ = _read_steps(reply, len(choices))
        return None if choice is None else str(choice)

    def parse_prediction(self, value: object, question: BenchmarkQuestion, place: str) -> BenchmarkAnswer:
        row, count = JsonRecord(value, place), len(question.options)
        choice, scores = row.integer("prediction", count), row.get("score")
        if scores is not None and not _are_scores(scores, count):
            raise row.error(f"“score” should hold {count} numbers, one for each step, and nothing else.")
        return BenchmarkAnswer(question, json.dumps({"prediction": choice, "score": scores}), choice)

    def prediction(self, answer: BenchmarkAnswer) -> object:
        _, scores = _read_steps(answer.reply or "", len(answer.question.options))
        if answer.choice is None:
            return None
        return {"prediction": answer.choice, "score": scores} if scores else {"prediction": answer.choice}

    def figures(self, answers: Sequence[BenchmarkAnswer]) -> dict[str, float | None]:
        count = len(answers[0].question.options)
        scores = [_read_steps(each.reply or "", count)[1] for each in answers]
        coverages = [dict(each.question.extra.get("reach", ())) for each in answers]
        labels = [each.question.key for each in answers]
        table = [row or [-math.inf] * count for row in scores]
        return {
            "map": mean_average_precision(labels, table) if any(scores) else None,
            "iou": mean_iou([each.choice for each in answers], coverages),
        }


def _read_steps(reply: str, count: int) -> tuple[int | None, list[float] | None]:
    """Read the chosen step and every step's score, from JSON or else from the ranking on the last line."""
    with suppress(ValueError, RecursionError):
        match json.loads(reply):
            case {"prediction": int(choice), **rest} if choice in range(count):
                scores: Any = rest.get("score")
                return choice, scores if _are_scores(scores, count) else None
    lines = reversed(final_text(reply).splitlines())
    numbers = next((found for line in lines if (found := _NUMBERS.findall(line))), [])
    ranking = list(dict.fromkeys(map(int, numbers)))
    if not ranking or ranking[0] >= count:
        return None, None
    return ranking[0], [1 / (ranking.index(step) + 1) if step in ranking else 0 for step in range(count)]


def _are_scores(value: Any, count: int) -> bool:
    return isinstance(value, list) and len(value) == count and set(map(type, value)) <= {int, float}
