"""PerceptionComp's questions, and its `Results-<model>.json` and `.csv`."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from statistics import fmean
from string import ascii_uppercase
from typing import Any

from benchside.core.text import normalise
from benchside.core.wording import applicable
from benchside.formats.benchmark_questions import BenchmarkAnswer, BenchmarkQuestion, group_questions
from benchside.formats.formula_escaping import escaped_csv
from benchside.formats.jsonfile import read_json, write_json
from benchside.formats.records import JsonRecord, records, refuse_repeats, with_extra

LETTERS = ascii_uppercase[:5]
DIFFICULTY = "difficulty "
UNKNOWN_DIFFICULTY = f"{DIFFICULTY}unknown"
NO_CHOICE, FAILED = "WRONG", "ERROR"
MIN_SIMILARITY = 0.8  # The published runs used earlier wordings of some questions.

_THINKING = re.compile(r"(?>.*?<think>)(.*?)</think>", re.I | re.S)


def read_questions(data: bytes, name: str) -> list[BenchmarkQuestion]:
    rows = records(read_json(data, name), name)
    questions = [_read_question(row, position) for position, row in enumerate(rows)]
    refuse_repeats(rows, (question.id for question in questions), "key")
    return questions


def write_questions(questions: Sequence[BenchmarkQuestion]) -> bytes:
    return write_json([with_extra(_question_fields(question), question.extra) for question in questions])


def read_results(data: bytes, name: str, questions: Sequence[BenchmarkQuestion]) -> list[BenchmarkAnswer]:
    """Match each row with one of `questions`. A row that matches none gets a question with an empty id."""
    answers = [_read_result(row) for row in records(read_json(data, name), name)]
    matches = _match_questions([answer.question for answer in answers], questions)
    return [replace(each, question=matches.get(index, each.question)) for index, each in enumerate(answers)]


def write_results(answers: Sequence[BenchmarkAnswer]) -> bytes:
    return write_json([_result_fields(each) for each in answers])


def write_table(answers: Sequence[BenchmarkAnswer]) -> bytes:
    def accuracy(group: str | None) -> str:
        marks = (answer.is_correct for answer in answers if group in (None, answer.question.group))
        return f"{fmean(marks):.3f}"

    groups = sorted({answer.question.group for answer in answers})
    header = [*groups, "Overall Accuracy", "Total Questions"]
    return escaped_csv([header, [*map(accuracy, groups), accuracy(None), len(answers)]]).encode()


def inline_options(options: Sequence[str]) -> str:
    return ", ".join(f"{letter}: {text}" for letter, text in zip(ascii_uppercase, options, strict=False))


def _read_question(row: JsonRecord, position: int) -> BenchmarkQuestion:
    texts: list[str] = []
    while (text := row.optional_text(f"answer_choice_{len(texts)}")) and text.strip():
        texts.append(text)
    options, surplus = tuple(texts[: len(LETTERS)]), texts[len(LETTERS) :]
    has_gap = any(key.startswith("answer_choice_") and value for key, value in row.unread().items())
    if len(options) < 2 or has_gap:
        raise row.error(f"“answer_choice_{len(texts)}” is missing or empty. Fill it in.")
    key = row.integer("answer_id", len(options))
    stated, difficulty = row.optional_text("answer"), (row.optional_text("difficulty") or "").strip()
    caveats = applicable(
        stated is not None
        and normalise(stated) != normalise(options[key])
        and f"The file gives “{stated}” as the answer, but its answer_id, which counts, is “{options[key]}”.",
        surplus and f"The file has a sixth option, “{surplus[0]}”, which the protocol leaves out.",
    )
    video = row.identifier("video_id")
    return BenchmarkQuestion(
        video=video,
        id=row.identifier("key"),
        group=normalise(row.identifier("category")),
        question=row.filled_text("question"),
        options=options,
        key=key,
        position=position,
        category=DIFFICULTY + difficulty if difficulty else "",
        cluster="video",
        caveat=" ".join(caveats),
        extra=row.unread(),
    )


def _question_fields(question: BenchmarkQuestion) -> dict[str, Any]:
    difficulty = question.category.removeprefix(DIFFICULTY)
    return {
        "key": question.id,
        "video_id": question.video,
        "question": question.question,
        **{f"answer_choice_{index}": text for index, text in enumerate(question.options)},
        "answer_id": question.key,
        "answer": question.answer,
        "category": question.group,
        "difficulty": int(difficulty) if difficulty.isdecimal() else difficulty or None,
    }


def _read_result(row: JsonRecord) -> BenchmarkAnswer:
    key, predicted = row.identifier("GT").upper(), row.require("Predicted Answer")
    if key not in tuple(LETTERS):
        raise row.wrong_value("GT", f"one of {', '.join(LETTERS)}")
    options = re.split(rf"(?:^|, )[{LETTERS}]: ", row.optional_text("Options") or "")[1:]
    question = BenchmarkQuestion(
        video=(row.optional_text("video_id") or "").strip(),
        id="",
        group=normalise(row.identifier("Category")),
        question=row.optional_text("Question") or "",
        options=(*options, *[""] * (len(LETTERS) - len(options))),
        key=LETTERS.index(key),
        category=UNKNOWN_DIFFICULTY,
    )
    letter = str(predicted).strip().upper()
    replies = row.texts("All Responses") + row.texts("all_response")
    reply = replies[-1] if replies else ""
    choice = LETTERS.index(letter) if letter in tuple(LETTERS) else None
    if reply.startswith(FAILED):
        return BenchmarkAnswer(question, None, choice, error=reply)
    return BenchmarkAnswer(question, reply or letter, choice)


def _result_fields(answer: BenchmarkAnswer) -> dict[str, Any]:
    question, thinking = answer.question, _THINKING.match(answer.reply or "")
    return {
        "key": question.id,
        "video_id": question.video,
        "Question": question.question,
        "Options": inline_options(question.options),
        "GT": LETTERS[question.key],
        "Predicted Answer": NO_CHOICE if answer.choice is None else LETTERS[answer.choice],
        "Thinking": thinking[1].strip() if thinking else "",
        "Correct": answer.is_correct,
        "Category": question.group,
        "all_response": f"{FAILED}: {answer.error}" if answer.reply is None else answer.reply,
    }


def _match_questions(
    rows: list[BenchmarkQuestion], known: Sequence[BenchmarkQuestion]
) -> dict[int, BenchmarkQuestion]:
    """Published keys repeat, so rows are matched by video, options and answer, then by nearest wording."""
    by_video, candidates = group_questions(known, "video"), []
    for index, row in enumerate(rows):
        shown = normalise(inline_options([text for text in row.options if text]))
        for question in by_video.get(row.video, []):
            if question.key == row.key and normalise(inline_options(question.options)).startswith(shown):
                candidates.append((_similarity(row.question, question.question), index, question))
    matches: dict[int, BenchmarkQuestion] = {}
    taken = set()
    for similarity, index, question in sorted(candidates, key=lambda each: (-each[0], each[1])):
        if similarity >= MIN_SIMILARITY and index not in matches and question.id not in taken:
            matches[index] = question
            taken.add(question.id)
    return matches


def _similarity(one: str, other: str) -> float:
    """Circled digits are ignored, since runs number a question's clauses in different ways."""
    first, second = (re.findall(r"[^\W①-⑳]+", text.casefold()) for text in (one, other))
    return 1 if first == second else SequenceMatcher(None, first, second, autojunk=False).ratio()
