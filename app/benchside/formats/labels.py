"""`label_annotations.json`: spans of a transcript and their labels."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import UUID, uuid5

from benchside.core.errors import InputError
from benchside.core.text import normal_form, normalise
from benchside.core.times import milliseconds
from benchside.formats.jsonfile import read_json, write_json
from benchside.formats.records import JsonRecord, json_ids, refuse_repeats, with_extra

MAX_LABEL_LENGTH = 40
LABEL_SEPARATOR = re.compile("[,;|]")
SUGGESTED_BY = "suggested_by"  # the key that names the source of the suggestion that a span began as
UNKNOWN_SOURCE = "unknown"  # stands for a source that is long gone, or that is withheld
METHOD_LABELS = ("GOAL", "PLAN", "ACTION", "ASSESSMENT", "INTENT_REASONING", "RISK_MANAGEMENT", "KNOWLEDGE")

_ID_NAMESPACE = UUID("6f1d3c0e-52a7-4b0c-9d55-1c8e7a40b3f2")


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
    note: str = field(default="", repr=False)  # Homes hold digests of the repr.


def derived_span_id(start: float, end: float, labels: Iterable[str], text: str) -> str:
    """Make an id for a span that has none. It is the same in any format, so no span is imported twice."""
    return str(uuid5(_ID_NAMESPACE, repr((milliseconds(start), milliseconds(end), sorted(labels), text))))


def suggested_by(span: LabelledSpan) -> str | None:
    source = span.extra.get(SUGGESTED_BY)
    return (normalise(source) or None) if isinstance(source, str) else None


def without_private_words(span: LabelledSpan) -> LabelledSpan:
    """It loses its note, and the name of its source, which may be that of someone's file."""
    source = {SUGGESTED_BY: UNKNOWN_SOURCE} if suggested_by(span) else {}
    return replace(span, note="", extra=span.extra | source)


def read_labels(data: bytes, name: str) -> list[LabelledSpan]:
    return labels_from(read_json(data, name), name)


def labels_from(document: object, name: str) -> list[LabelledSpan]:
    rows = JsonRecord(document, name).records("annotations")
    spans = [_read_span(row) for row in rows]
    refuse_repeats(rows, (span.id for span in spans), "id")
    return spans


def write_labels(spans: Sequence[LabelledSpan], video: str, transcript_file: str, **heading: str) -> bytes:
    annotations = [with_extra(_span_fields(span), span.extra) for span in spans]
    return write_json(
        {**heading, "video": video, "transcript_file": transcript_file, "annotations": annotations}
    )


def label_name(text: str) -> str:
    """Spell a label in the standard way: “Risk management” becomes RISK_MANAGEMENT."""
    return re.sub(r"[\s/_-]+", "_", normalise(normal_form("NFKC", text)).rstrip(".")).upper()


def label_names(text: str, place: str) -> tuple[str, ...]:
    """Read one label, or several with commas, semicolons or bars between them."""
    parts = LABEL_SEPARATOR.split(normal_form("NFKC", text))
    labels = tuple(dict.fromkeys(filter(None, map(label_name, parts))))
    if too_long := next((label for label in labels if len(label) > MAX_LABEL_LENGTH), None):
        raise InputError(
            f"{place}: “{too_long[:MAX_LABEL_LENGTH]}…” is over the {MAX_LABEL_LENGTH} characters "
            "of a label. Shorten it."
        )
    return labels


def _span_fields(span: LabelledSpan) -> dict[str, Any]:
    return {
        "id": span.id,
        "start": span.start,
        "end": span.end,
        "category": list(span.labels) if len(span.labels) > 1 else span.labels[0],
        "transcript_text": span.text,
        "transcript_line_ids": json_ids(span.line_ids),
    } | ({"note": span.note} if span.note else {})


def _read_span(row: JsonRecord) -> LabelledSpan:
    start, end = row.interval()
    span_id, labels = row.identifier("id"), label_names(",".join(row.texts("category")), row.place)
    if not labels:
        raise row.error("“category” is missing or empty. Give the span a label, such as PLAN.")
    # Other programs put all sorts under “note”, so it stays among the unknown keys too.
    note = row.unread().get("note")
    return LabelledSpan(
        id=span_id,
        start=start,
        end=end,
        labels=labels,
        text=normalise(row.optional_text("transcript_text") or ""),
        line_ids=tuple(line_id.strip() for line_id in row.texts("transcript_line_ids")),
        note=normalise(note) if isinstance(note, str) else "",
        extra=row.unread(),
    )
