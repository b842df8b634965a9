"""CVRR-ES's files, one of each kind for a dimension: annotations, predictions and judge results."""

import re
import unicodedata
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import replace

from benchside.core.errors import InputError
from benchside.core.text import normalise
from benchside.core.wording import counted
from benchside.formats.benchmark_questions import BenchmarkAnswer, BenchmarkQuestion, JudgeVerdict
from benchside.formats.jsonfile import read_json, write_json
from benchside.formats.records import JsonRecord, as_text, records

BEST_SCORE = 5


def read_annotations(data: bytes, name: str, dimension: str) -> list[BenchmarkQuestion]:
    """A problem's video is the file's name as the row gives it."""
    return [
        BenchmarkQuestion(
            row.identifier("VideoID"),
            str(place + 1),
            dimension,
            row.filled_text("Q"),
            (row.filled_text("A"),),
            position=place,
            cluster="video",
        )
        for place, row in enumerate(records(read_json(data, name), name))
    ]


def read_predictions(data: bytes, name: str, problems: Sequence[BenchmarkQuestion]) -> list[BenchmarkAnswer]:
    """`problems` are one dimension's, in order."""
    rows = records(read_json(data, name), name)
    if len(rows) != len(problems):
        raise InputError(
            f"{name} has {counted(len(rows), 'prediction')} for {counted(len(problems), 'question')}. "
            "Give each question a row, with an empty “A” where there is no answer."
        )
    for row, problem in zip(rows, problems, strict=True):
        if normalise(row.text("Q")) != normalise(problem.question):
            raise row.error(f"“Q” should be “{normalise(problem.question)}”. Keep the annotations' order.")
        row.require("A")
    return [
        BenchmarkAnswer(each, row.optional_text("A") or "") for row, each in zip(rows, problems, strict=True)
    ]


def write_predictions(answers: Sequence[BenchmarkAnswer]) -> bytes:
    return write_json([{"Q": each.problem.question, "A": each.reply or ""} for each in answers])


def read_judged(
    data: bytes, name: str, dimension: str, problems: Sequence[BenchmarkQuestion]
) -> list[BenchmarkAnswer]:
    """Each row, with its question among `problems` if it is there, and otherwise with no id."""
    document = read_json(data, name)
    if not isinstance(document, list):
        raise InputError(f"{name}: this should be a list in […], with a pair for each answer.")
    waiting: dict[tuple[str, str], deque[BenchmarkQuestion]] = defaultdict(deque)
    for problem in problems:
        waiting[normalise(problem.question), normalise(problem.answer)].append(problem)
    answers = []
    for place, pair in enumerate(document):
        where = f"{name}, row {place + 1}"
        if not isinstance(pair, list) or len(pair) != 2:
            raise InputError(f"{where}: this should be [{{pred, score, reason}}, {{q, a, pred}}].")
        asked = JsonRecord(pair[1], where)
        question, reference = asked.text("q"), asked.text("a")
        alike = waiting[normalise(question), normalise(reference)]
        problem = (
            alike.popleft() if alike else BenchmarkQuestion(dimension, "", dimension, question, (reference,))
        )
        reply = asked.optional_text("pred") or ""
        answers.append(BenchmarkAnswer(problem, reply, verdict=_read_verdict(pair[0], where)))
    return answers


def questions_from_judged(answers: Sequence[BenchmarkAnswer]) -> list[BenchmarkQuestion]:
    """What one dimension's judge results tell of its questions. They name no video."""
    asked = enumerate(each.problem for each in answers)
    return [replace(each, id=str(place + 1), position=place) for place, each in asked]


def write_judged(answers: Sequence[BenchmarkAnswer]) -> bytes:
    return write_json(
        [
            [
                {"pred": verdict.word, "score": int(verdict.score), "reason": verdict.reason},
                {"q": each.problem.question, "a": each.problem.answer, "pred": each.reply},
            ]
            for each in answers
            if (verdict := each.verdict)
        ]
    )


def _read_verdict(value: object, where: str) -> JudgeVerdict:
    while isinstance(value, list) and value:
        value = value[0]
    row = JsonRecord(value, where)
    word = row.text("type" if row.get("pred") is None and row.get("type") is not None else "pred")
    score = (as_text(row.require("score")) or "").strip()
    if not re.fullmatch(r"\d+(\.\d+)?", score) or float(score) > BEST_SCORE:
        raise row.wrong("score", f"a number from 0 to {BEST_SCORE}")
    return JudgeVerdict(
        normalise(unicodedata.normalize("NFKC", word)).casefold().strip(".!"),
        float(score),
        row.optional_text("reason") or "",
    )
