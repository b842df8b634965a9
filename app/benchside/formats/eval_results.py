"""`eval_results<suffix>.json`: what one model answered in one run."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from benchside.core.text import normalise
from benchside.formats.jsonfile import read_json, write_json
from benchside.formats.records import JsonRecord, with_extra
from benchside.formats.vqa import read_category

ROTATION = "rotation"
APPLIED = "applied_settings"


@dataclass(frozen=True)
class ResultRow:
    """The fields are the file's keys, in its order. If the call failed, `response` is None."""

    key: str
    annotation_id: str
    stage: str
    category: str | list[str]
    question: str
    choices: dict[str, str]
    correct_letter: str
    prompt: str
    response: str | None
    usage: dict[str, Any] | None
    error: str | None = None
    extra: dict[str, Any] = field(default_factory=dict)

    @property
    def rotation(self) -> int | None:
        """In a circular run, the options were rotated by this many places."""
        return self.extra.get(ROTATION)

    @property
    def identity(self) -> tuple[str, ...]:
        """This identifies an item across runs and rotations, until its options or answer are edited."""
        return self.key, self.choices[self.correct_letter], *sorted(self.choices.values())

    @property
    def unknown(self) -> dict[str, Any]:
        return {key: value for key, value in self.extra.items() if key != ROTATION}


@dataclass(frozen=True)
class EvalResults:
    dataset: str
    model: str
    generated_at: str
    rows: Sequence[ResultRow]
    extra: dict[str, Any] = field(default_factory=dict)
    applied: Sequence[dict[str, Any]] = ()  # the model's settings, where the file's name cannot say them


def read_results(data: bytes, name: str) -> EvalResults:
    """A row needs `key`, `stage`, `choices`, `correct_letter` and `response`. The rest may be absent."""
    document = JsonRecord(read_json(data, name), name)
    has_settings = APPLIED in document.names()
    return EvalResults(
        dataset=document.optional_text("dataset") or "",
        model=document.optional_text("model") or "",
        generated_at=document.optional_text("generated_at") or "",
        rows=[_read_row(row) for row in document.records("results")],
        applied=[each.unread() for each in document.records(APPLIED)] if has_settings else (),
        extra=document.unread(),
    )


def unknown_keys(results: EvalResults, name: str) -> list[str]:
    """Return a warning for each unknown key, with its first row, since it may be a known key misspelt."""
    rows: dict[str, list[int]] = {}
    for number, row in enumerate(results.rows, 1):
        for key in row.unknown:
            rows.setdefault(key, []).append(number)
    places = [(name, key) for key in results.extra]
    for key, (first, *more) in rows.items():
        others = f" and {len(more):,} more" if more else ""
        places.append((f"{name}, results, row {first}{others}", key))
    return [
        f"{place}: “{normalise(key)}” is not a known key. It is kept, but not used." for place, key in places
    ]


def write_results(results: EvalResults) -> bytes:
    fields = {
        "dataset": results.dataset,
        "model": results.model,
        "generated_at": results.generated_at,
        **({APPLIED: list(results.applied)} if results.applied else {}),
        "results": [_row_fields(row) for row in results.rows],
    }
    return write_json(with_extra(fields, results.extra))


def _read_row(row: JsonRecord) -> ResultRow:
    choices = _read_choices(row.record("choices"))
    correct_letter = row.identifier("correct_letter").upper()
    if correct_letter not in choices:
        raise row.wrong_value("correct_letter", f"one of {', '.join(choices)}")
    row.require("response")
    rotation = row.unread().get(ROTATION)
    if rotation is not None and (type(rotation) is not int or rotation not in range(len(choices))):
        raise row.wrong_value(ROTATION, f"a whole number from 0 to {len(choices) - 1}")
    return ResultRow(
        key=row.identifier("key"),
        annotation_id=row.optional_text("annotation_id") or "",
        stage=row.identifier("stage"),
        category=read_category(row),
        question=row.optional_text("question") or "",
        choices=choices,
        correct_letter=correct_letter,
        prompt=row.optional_text("prompt") or "",
        response=row.optional_text("response"),
        usage=None if row.get("usage") is None else row.record("usage").unread(),
        error=row.optional_text("error"),
        extra=row.unread(),
    )


def _read_choices(choices: JsonRecord) -> dict[str, str]:
    texts = {letter.strip().upper(): choices.text(letter) for letter in choices.names()}
    are_letters = all(re.fullmatch("[A-Z]", letter) for letter in texts)
    if not texts or not are_letters or len(texts) < len(choices.names()):
        raise choices.error('each option needs a letter of its own, as in {"A": "…", "B": "…"}.')
    return dict(sorted(texts.items()))


def _row_fields(row: ResultRow) -> dict[str, Any]:
    left_out = ("extra", "error") if row.error is None else ("extra",)
    return with_extra({key: value for key, value in vars(row).items() if key not in left_out}, row.extra)
