"""`label_annotations.json`: stretches of a transcript and their labels."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from benchside.formats.jsonfile import read_json, write_json
from benchside.formats.records import Record, refuse_repeats, with_extra
from benchside.formats.text import normalise


@dataclass(frozen=True)
class LabelledSpan:
    """`line_ids` are the `source_id`s of transcript lines, and `text` may be only part of those lines."""

    id: str
    start: float
    end: float
    labels: tuple[str, ...]
    text: str
    line_ids: tuple[str, ...]
    extra: dict[str, Any] = field(default_factory=dict)


def read_labels(data: bytes, name: str) -> list[LabelledSpan]:
    rows = Record(read_json(data, name), name).records("annotations")
    spans = [_read_span(row) for row in rows]
    refuse_repeats(rows, (span.id for span in spans), "id")
    return spans


def write_labels(spans: Sequence[LabelledSpan], video: str, transcript_file: str) -> bytes:
    annotations = [with_extra(_span_fields(span), span.extra) for span in spans]
    return write_json({"video": video, "transcript_file": transcript_file, "annotations": annotations})


def label_name(typed: str) -> str:
    """“Risk management” is RISK_MANAGEMENT."""
    return re.sub(r"[\s/_-]+", "_", normalise(unicodedata.normalize("NFKC", typed)).rstrip(".")).upper()


def _span_fields(span: LabelledSpan) -> dict[str, Any]:
    return {
        "id": span.id,
        "start": span.start,
        "end": span.end,
        "category": list(span.labels) if len(span.labels) > 1 else span.labels[0],
        "transcript_text": span.text,
        "transcript_line_ids": [int(each) if each.isdecimal() else each for each in span.line_ids],
    }


def _read_span(row: Record) -> LabelledSpan:
    start, end = row.interval()
    return LabelledSpan(
        id=row.identifier("id"),
        start=start,
        end=end,
        labels=_read_category(row),
        text=normalise(row.optional_text("transcript_text") or ""),
        line_ids=tuple(line_id.strip() for line_id in row.texts("transcript_line_ids")),
        extra=row.unread(),
    )


def _read_category(row: Record) -> tuple[str, ...]:
    typed = unicodedata.normalize("NFKC", ",".join(row.texts("category")))
    labels = tuple(dict.fromkeys(filter(None, map(label_name, re.split("[,;]", typed)))))
    if not labels:
        raise row.error("“category” is missing or empty. Give the span a label, such as PLAN.")
    return labels
