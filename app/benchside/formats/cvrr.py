"""CVRR-ES's annotations, predictions and judge results. Each dimension has one file of each kind."""

import re
from collections.abc import Sequence

from benchside.core.errors import InputError
from benchside.core.grouping import grouped
from benchside.core.text import normal_form, normalise
from benchside.core.wording import counted
from benchside.formats.benchmark_questions import BenchmarkAnswer, BenchmarkQuestion, JudgeVerdict
from benchside.formats.jsonfile import read_json, write_json
from benchside.formats.records import JsonRecord, as_text, records

BEST_SCORE = 5


def read_annotations(data: bytes, name: str, dimension: str) -> list[BenchmarkQuestion]:
    return [
        BenchmarkQuestion(
            row.identifier("VideoID"),
            str(index + 1),
            dimension,
            row.filled_text("Q"),
            (row.filled_text("A"),),
            position=index,
            cluster="video",
        )
        for index, row in enumerate(records(read_json(data, name), name))
    ]


def read_predictions(data: bytes, name: str, questions: Sequence[BenchmarkQuestion]) -> list[BenchmarkAnswer]:
    """Pair the rows with `questions`, which are those of one dimension, in order."""
    rows = records(read_json(data, name), name)
    if len(rows) != len(questions):
        raise InputError(
            f"{name} has {counted(len(rows), 'prediction')} for {counted(len(questions), 'question')}. "
            "Give each question a row, with an empty “A” where there is no answer."
        )
    for row, question in zip(rows, questions, strict=True):
        if normalise(row.text("Q")) != normalise(question.question):
            raise row.error(f"“Q” should be “{normalise(question.question)}”. Keep the annotations' order.")
        row.require("A")
    return list(map(BenchmarkAnswer, questions, (row.optional_text("A") or "" for row in rows)))


def write_predictions(answers: Sequence[BenchmarkAnswer]) -> bytes:
    return write_json([{"Q": answer.question.question, "A": answer.reply or ""} for answer in answers])


def read_judged(
    data: bytes, name: str, dimension: str, questions: Sequence[BenchmarkQuestion]
) -> list[BenchmarkAnswer]:
    """Match each row with one of `questions`. A row that matches none gets a question with an empty id."""
    document = read_json(data, name)
    if not isinstance(document, list):
        raise InputError(f"{name}: this should be a list in […], with a pair for each answer.")
    unmatched = grouped(questions, lambda each: (normalise(each.question), normalise(each.answer)))
    answers = []
    for index, pair in enumerate(document):
        place = f"{name}, row {index + 1}"
        if not isinstance(pair, list) or len(pair) != 2:
            raise InputError(f"{place}: this should be [{{pred, score, reason}}, {{q, a, pred}}].")
        asked = JsonRecord(pair[1], place)
        text, reference = asked.text("q"), asked.text("a")
        same = unmatched[normalise(text), normalise(reference)]
        question = same.pop(0) if same else BenchmarkQuestion(dimension, "", dimension, text, (reference,))
        reply = asked.optional_text("pred") or ""
        answers.append(BenchmarkAnswer(question, reply, verdict=_read_verdict(pair[0], place)))
    return answers


def write_judged(answers: Sequence[BenchmarkAnswer]) -> bytes:
    return write_json(
        [
            [
                {"pred": verdict.word, "score": int(verdict.score), "reason": verdict.reason},
                {"q": answer.question.question, "a": answer.question.answer, "pred": answer.reply},
            ]
            for answer in answers
            if (verdict := answer.verdict)
        ]
    )


def _read_verdict(value: object, place: str) -> JudgeVerdict:
    while isinstance(value, list) and value:
        value = value[0]
    row = JsonRecord(value, place)
    word = row.text("type" if row.get("pred") is None and row.get("type") is not None else "pred")
    score = (as_text(row.require("score")) or "").strip()
    if not re.fullmatch(r"\d+(\.\d+)?", score) or float(score) > BEST_SCORE:
        raise row.wrong_value("score", f"a number from 0 to {BEST_SCORE}")
    return JudgeVerdict(
        normalise(normal_form("NFKC", word)).casefold().strip(".!"),
        float(score),
        row.optional_text("reason") or "",
    )
