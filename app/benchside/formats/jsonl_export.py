"""Reads the rows of the JSON Lines export."""

from dataclasses import dataclass, replace
from pathlib import PureWindowsPath
from string import ascii_uppercase

from benchside.core.errors import InputError
from benchside.core.times import Period
from benchside.formats.benchmark_questions import ROW_ID, BenchmarkQuestion
from benchside.formats.jsonfile import document_text, parse_json, text_lines
from benchside.formats.records import JsonRecord, refuse_repeats

PATH = "data/test.jsonl"

# Version 0.1.0 gave times to the other stages too, and those surround the answer.
_STAGES_WITH_TIMES = ("stage1", "interview")


@dataclass(frozen=True)
class ExportedRow:
    question: BenchmarkQuestion
    duration: float
    intro: float


def read_rows(data: bytes, name: str) -> list[ExportedRow]:
    text = document_text(data, name)
    if text.lstrip().startswith("["):
        raise InputError(f"{name} is a JSON list. Write one row on each line, without the brackets.")
    records = [
        JsonRecord(parse_json(line, name, nan_is_null=True, first_line=number), f"{name}, line {number}")
        for number, line in enumerate(text_lines(text, name), 1)
        if line.strip()
    ]
    if not records:
        raise InputError(f"{name} holds no questions.")
    rows = [_row(record, position) for position, record in enumerate(records)]
    keys = (f"{each.video}/{each.id}:{each.group}" for each in (row.question for row in rows))
    refuse_repeats(records, keys, "id")
    refuse_repeats(records, (row.question.extra[ROW_ID] for row in rows), "id")
    return rows


def _row(record: JsonRecord, position: int) -> ExportedRow:
    row_id, stage = record.identifier("id"), record.identifier("stage")
    video, options = PureWindowsPath(record.identifier("video")).stem, tuple(record.texts("options"))
    if not 0 < len(options) <= len(ascii_uppercase):
        raise record.wrong_value("options", f"a list of 1 to {len(ascii_uppercase)} texts")
    key = record.integer("answer_index", len(options))
    if options[key] != record.text("answer"):
        raise record.error("“answer” is not the option at “answer_index”, which counts from 0. Correct one.")
    question = BenchmarkQuestion(
        video,
        row_id.removeprefix(f"{video}/").removesuffix(f":{stage}"),
        stage,
        record.filled_text("question"),
        options,
        key,
        position,
        labels=tuple(record.texts("labels")),
        current_point=record.optional_text("current_point") or None,
        contrast_set=record.optional_text("contrast_set") or None,
        extra={ROW_ID: row_id},
    )
    if stage in _STAGES_WITH_TIMES:
        question = replace(question, moment=_period(record, "reference"), window=_period(record, "clip"))
    intro = 0 if record.get("intro_seconds") is None else record.seconds("intro_seconds")
    return ExportedRow(question, record.seconds("video_duration"), intro)


def _period(record: JsonRecord, name: str) -> Period | None:
    keys = f"{name}_start", f"{name}_end"
    return None if all(record.get(key) is None for key in keys) else Period(*record.interval(*keys))
