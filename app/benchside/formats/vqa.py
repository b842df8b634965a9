"""`vqa.json`: the questions of one recording."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from benchside.formats.jsonfile import read_json, write_json
from benchside.formats.records import JsonRecord, as_text, as_whole, records, refuse_repeats, with_extra

MAX_DISTRACTORS = 25  # Options are lettered A to Z.

_DISTRACTOR_KEY = re.compile(r"incorrect_answer(\d{1,9})")


@dataclass(frozen=True)
class VqaItem:
    question: str
    answer: str
    distractors: tuple[str, ...]
    annotation_id: str
    category: str | list[str]
    stage: str
    rationale: str | None = None
    current_point: str | None = None
    extra: dict[str, Any] = field(default_factory=dict)
    # Homes hold digests of items' reprs, so these two stay out of it.
    contrast_set: str | None = field(default=None, repr=False)
    answer_position: int | None = field(default=None, repr=False)  # in a set, its place among the options

    @property
    def key(self) -> str:
        return f"{self.annotation_id}:{self.stage}"


def read_vqa(data: bytes, name: str) -> list[VqaItem]:
    """The wording is kept exactly, so that an imported benchmark asks what the published one asks."""
    rows = records(read_json(data, name), name)
    items = [_read_item(row) for row in rows]
    refuse_repeats(rows, (item.key for item in items), "annotation_id and stage")
    return items


def write_vqa(items: Iterable[VqaItem]) -> bytes:
    return write_json([_item_fields(item) for item in items])


def read_category(row: JsonRecord) -> str | list[str]:
    """Return one label or a list of them, whichever the file has."""
    if isinstance(row.get("category"), list):
        return row.texts("category")
    return row.optional_text("category") or ""


def _read_item(row: JsonRecord) -> VqaItem:
    item = VqaItem(
        question=row.filled_text("question"),
        answer=row.filled_text("correct_answer"),
        distractors=_read_distractors(row),
        annotation_id=row.identifier("annotation_id"),
        category=read_category(row),
        stage=row.identifier("stage"),
        rationale=row.optional_text("rationale"),
        current_point=row.optional_text("current_point") or None,
        extra=row.unread(),
    )
    return _with_its_set(item)


def _with_its_set(item: VqaItem) -> VqaItem:
    """Another tool may use one of these keys for its own ends, so they count only as a valid pair."""
    extra = dict(item.extra)
    set_id = (as_text(extra.pop("contrast_set", None)) or "").strip()
    position = as_whole(extra.pop("answer_position", None), len(item.distractors) + 1)
    if not set_id or position is None:
        return item
    return replace(item, extra=extra, contrast_set=set_id, answer_position=position)


def _read_distractors(row: JsonRecord) -> tuple[str, ...]:
    numbered = sorted(
        (int(match[1]), match[0]) for match in map(_DISTRACTOR_KEY.fullmatch, row.names()) if match
    )
    texts = (row.optional_text(key) for _, key in numbered)
    distractors = tuple(text for text in texts if text and text.strip())
    if not distractors:
        raise row.error("“incorrect_answer1” is missing or empty. Give the question a wrong answer.")
    if len(distractors) > MAX_DISTRACTORS:
        raise row.error(f"there are {len(distractors)} wrong answers. Keep at most {MAX_DISTRACTORS}.")
    return distractors


def _item_fields(item: VqaItem) -> dict[str, Any]:
    fields = {
        "question": item.question,
        "correct_answer": item.answer,
        **{f"incorrect_answer{number}": text for number, text in enumerate(item.distractors, 1)},
        "rationale": item.rationale,
        "annotation_id": item.annotation_id,
        "category": item.category,
        "stage": item.stage,
        "current_point": item.current_point,
        "contrast_set": item.contrast_set,
        "answer_position": item.answer_position,
    }
    return with_extra({key: value for key, value in fields.items() if value is not None}, item.extra)
