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
UNREAD, FAILED = "WRONG", "ERROR"
LEAST_LIKENESS = 0.8  # of two questions' words. The published runs were asked earlier wordings

_THINKING = re.compile(r"<think>(.*?)</think>", re.I | re.S)


def read_questions(data: bytes, name: str) -> list[BenchmarkQuestion]:
    rows = records(read_json(data, name), name)
    problems = [_read_question(row, position) for position, row in enumerate(rows)]
    refuse_repeats(rows, (each.id for each in problems), "key")
    return problems


def write_questions(problems: Sequence[BenchmarkQuestion]) -> bytes:
    return write_json([with_extra(_question_fields(each), each.extra) for each in problems])


def read_results(data: bytes, name: str, problems: Sequence[BenchmarkQuestion]) -> list[BenchmarkAnswer]:
    """Each row, with its question among `problems` if it is there, and otherwise with no id."""
    answers = [_read_result(row) for row in records(read_json(data, name), name)]
    known = _match([each.problem for each in answers], problems)
    return [replace(each, problem=known.get(place, each.problem)) for place, each in enumerate(answers)]


def write_results(answers: Sequence[BenchmarkAnswer]) -> bytes:
    return write_json([_result_fields(each) for each in answers])


def write_table(answers: Sequence[BenchmarkAnswer]) -> bytes:
    def share(group: str | None) -> str:
        return f"{fmean(each.is_correct for each in answers if group in (None, each.problem.group)):.3f}"

    groups = sorted({each.problem.group for each in answers})
    header = [*groups, "Overall Accuracy", "Total Questions"]
    return escaped_csv([header, [*map(share, groups), share(None), len(answers)]]).encode()


def inline_options(options: Sequence[str]) -> str:
    return ", ".join(f"{letter}: {text}" for letter, text in zip(ascii_uppercase, options, strict=False))


def _read_question(row: JsonRecord, position: int) -> BenchmarkQuestion:
    texts: list[str] = []
    while (text := row.optional_text(f"answer_choice_{len(texts)}")) and text.strip():
        texts.append(text)
    options, spare = tuple(texts[: len(LETTERS)]), texts[len(LETTERS) :]
    has_gap = any(key.startswith("answer_choice_") and value for key, value in row.unread().items())
    if len(options) < 2 or has_gap:
        raise row.error(f"“answer_choice_{len(texts)}” is missing or empty. Fill it in.")
    key = row.whole("answer_id", len(options))
    stated, difficulty = row.optional_text("answer"), (row.optional_text("difficulty") or "").strip()
    caveats = applicable(
        stated is not None
        and normalise(stated) != normalise(options[key])
        and f"The file gives “{stated}” as the answer, but its answer_id, which counts, is “{options[key]}”.",
        spare and f"The file has a sixth option, “{spare[0]}”, which the protocol leaves out.",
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


def _question_fields(problem: BenchmarkQuestion) -> dict[str, Any]:
    difficulty = problem.category.removeprefix(DIFFICULTY)
    return {
        "key": problem.id,
        "video_id": problem.video,
        "question": problem.question,
        **{f"answer_choice_{place}": text for place, text in enumerate(problem.options)},
        "answer_id": problem.key,
        "answer": problem.answer,
        "category": problem.group,
        "difficulty": int(difficulty) if difficulty.isdecimal() else difficulty or None,
    }


def _read_result(row: JsonRecord) -> BenchmarkAnswer:
    key, predicted = row.identifier("GT").upper(), row.require("Predicted Answer")
    if key not in tuple(LETTERS):
        raise row.wrong("GT", f"one of {', '.join(LETTERS)}")
    options = re.split(rf"(?:^|, )[{LETTERS}]: ", row.optional_text("Options") or "")[1:]
    problem = BenchmarkQuestion(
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
        return BenchmarkAnswer(problem, None, choice, error=reply)
    return BenchmarkAnswer(problem, reply or letter, choice)


def _result_fields(answer: BenchmarkAnswer) -> dict[str, Any]:
    problem, thinking = answer.problem, _THINKING.search(answer.reply or "")
    return {
        "key": problem.id,
        "video_id": problem.video,
        "Question": problem.question,
        "Options": inline_options(problem.options),
        "GT": LETTERS[problem.key],
        "Predicted Answer": UNREAD if answer.choice is None else LETTERS[answer.choice],
        "Thinking": thinking[1].strip() if thinking else "",
        "Correct": answer.is_correct,
        "Category": problem.group,
        "all_response": f"{FAILED}: {answer.error}" if answer.reply is None else answer.reply,
    }


def _match(
    asked: Sequence[BenchmarkQuestion], problems: Sequence[BenchmarkQuestion]
) -> dict[int, BenchmarkQuestion]:
    """Published keys repeat, so a row goes by its video, options and answer, then the nearest wording."""
    of_video, pairs = group_questions(problems, "video"), []
    for place, row in enumerate(asked):
        shown = inline_options([text for text in row.options if text])
        for each in of_video.get(row.video, []):
            if each.key == row.key and normalise(inline_options(each.options)).startswith(normalise(shown)):
                pairs.append((-_likeness(row.question, each.question), place, each.position, each))
    matches: dict[int, BenchmarkQuestion] = {}
    taken = set()
    for unlikeness, place, _, problem in sorted(pairs, key=lambda pair: pair[:3]):
        if -unlikeness >= LEAST_LIKENESS and place not in matches and problem.id not in taken:
            matches[place] = problem
            taken.add(problem.id)
    return matches


def _likeness(one: str, other: str) -> float:
    """Runs number a question's clauses in different ways, so circled digits are not words."""
    first, second = (re.findall(r"[^\W①-⑳]+", text.casefold()) for text in (one, other))
    return 1 if first == second else SequenceMatcher(None, first, second, autojunk=False).ratio()
