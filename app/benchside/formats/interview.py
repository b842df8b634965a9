"""`interview_annotations.json`: passages of an interview, their highlights, and the moments they concern."""

from dataclasses import dataclass, field
from typing import Any

from benchside.core.text import normalise
from benchside.formats.jsonfile import read_json, write_json
from benchside.formats.records import JsonRecord, json_ids, refuse_repeats, with_extra

INTERVIEW_FILE_NAME = "interview_annotations.json"


@dataclass(frozen=True)
class Highlight:
    """Offsets count code points in the passage's text. `number` ends the id of the item made from it."""

    start: int
    end: int
    number: int
    extra: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class InterviewPassage:
    """`text` is not normalised, since that would move the highlights' offsets."""

    id: str
    text: str
    line_ids: tuple[str, ...]
    reference: tuple[float, float] | None
    highlights: tuple[Highlight, ...]
    extra: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Interview:
    reference_video: str
    passages: list[InterviewPassage]
    extra: dict[str, Any] = field(default_factory=dict)


def read_interview(data: bytes, name: str) -> Interview:
    document = JsonRecord(read_json(data, name), name)
    rows = document.records("annotations")
    passages = [_read_passage(row) for row in rows]
    refuse_repeats(rows, (passage.id for passage in passages), "id")
    return Interview(document.identifier("reference_video"), passages, document.unread())


def write_interview(interview: Interview) -> bytes:
    annotations = [with_extra(_passage_fields(passage), passage.extra) for passage in interview.passages]
    fields = {"reference_video": interview.reference_video, "annotations": annotations}
    return write_json(with_extra(fields, interview.extra))


def _read_passage(row: JsonRecord) -> InterviewPassage:
    text = row.text("transcript_text")
    if not normalise(text):
        raise row.error("“transcript_text” is empty. Fill it in.")
    has_reference = any(row.get(key) not in (None, "") for key in ("reference_start", "reference_end"))
    return InterviewPassage(
        id=row.identifier("id"),
        text=text,
        line_ids=tuple(line_id.strip() for line_id in row.texts("transcript_line_ids")),
        reference=row.interval("reference_start", "reference_end") if has_reference else None,
        highlights=_read_highlights(row, text),
        extra=row.unread(),
    )


def _read_highlights(passage: JsonRecord, text: str) -> tuple[Highlight, ...]:
    rows = passage.records("core_highlights") if passage.get("core_highlights") else []
    bounds = [_read_bounds(row, text) for row in rows]
    numbers = [
        rank if row.get("number") is None else row.integer("number")
        for row, rank in zip(rows, _ranks(bounds), strict=True)
    ]
    refuse_repeats(rows, map(str, numbers), "number")
    return tuple(
        Highlight(start, end, number, row.unread())
        for row, (start, end), number in zip(rows, bounds, numbers, strict=True)
    )


def _read_bounds(row: JsonRecord, text: str) -> tuple[int, int]:
    start, end = row.integer("start"), row.integer("end")
    if end > len(text):
        raise row.error(f"“end” is {end}, but “transcript_text” has only {len(text)} characters. Correct it.")
    if not normalise(text[start:end]):
        raise row.error(f"there are no words from character {start} to {end}. Correct or remove it.")
    return start, end


def _ranks(bounds: list[tuple[int, int]]) -> list[int]:
    """Return each highlight's rank by its position in the text, counted from 0."""
    by_start = sorted(range(len(bounds)), key=lambda index: bounds[index][0])
    return sorted(range(len(bounds)), key=by_start.__getitem__)


def _passage_fields(passage: InterviewPassage) -> dict[str, Any]:
    start, end = passage.reference or (None, None)
    ranks = _ranks([(each.start, each.end) for each in passage.highlights])
    return {
        "id": passage.id,
        "transcript_text": passage.text,
        "transcript_line_ids": json_ids(passage.line_ids),
        "reference_start": start,
        "reference_end": end,
        "core_highlights": [_highlight_fields(*pair) for pair in zip(passage.highlights, ranks, strict=True)],
    }


def _highlight_fields(highlight: Highlight, rank: int) -> dict[str, Any]:
    """The number is written only where counting by position would tie an item to another highlight."""
    number = {} if highlight.number == rank else {"number": highlight.number}
    return with_extra({"start": highlight.start, "end": highlight.end} | number, highlight.extra)
