"""`suggestions.json`: shaped like `label_annotations.json`, with each row's source and score."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

from benchside.core.grouping import grouped
from benchside.core.text import normalise
from benchside.core.times import parse_number
from benchside.core.wording import MAX_NAME
from benchside.formats.jsonfile import read_json
from benchside.formats.labels import LabelledSpan, labels_from, write_labels
from benchside.formats.records import JsonRecord, as_text

FILE_NAME = "suggestions.json"
KIND = "suggestions"  # the value of “kind”, by which the file is known under any other name
_MODEL, _IMPORT = "model", "import"


class Source(NamedTuple):
    name: str
    imported: bool = True  # from a file, and not from the suggest step's model

    @classmethod
    def of_file(cls, path: str) -> "Source":
        return cls(normalise(PurePath(path).name)[-MAX_NAME:])


SuggestionSets = dict[Source, list[LabelledSpan]]


def read_suggestions(data: bytes, name: str) -> SuggestionSets:
    """A row that names no source has the file as its source."""
    document, own = read_json(data, name), Source.of_file(name)
    spans, rows = labels_from(document, name), JsonRecord(document, name).records("annotations")
    sources = {}
    for span, row in zip(spans, rows, strict=True):
        if row.get("score") is not None and score_of(span) is None:
            raise row.wrong_value("score", "a number from 0 to 1")
        if row.get("origin") not in (None, _MODEL, _IMPORT):
            raise row.wrong_value("origin", f"“{_MODEL}” or “{_IMPORT}”")
        named = normalise(row.optional_text("source") or "")[:MAX_NAME]
        sources[span.id] = Source(named or own.name, imported=row.get("origin") != _MODEL)
    if len({each for each in sources.values() if not each.imported}) > 1:
        # A recording keeps the suggestions of only one model, so each is kept as a file's would be.
        sources = {key: Source(each.name) for key, each in sources.items()}
    return grouped(spans, lambda span: sources[span.id]) or {own: []}


def write_suggestions(spans: Sequence[LabelledSpan], video: str, transcript_file: str) -> bytes:
    return write_labels(spans, video, transcript_file, kind=KIND)


def with_source(span: LabelledSpan, source: Source, score: float | None) -> LabelledSpan:
    origin = _IMPORT if source.imported else _MODEL
    return replace(span, extra={"source": source.name, "origin": origin, "score": score})


def score_of(span: LabelledSpan) -> float | None:
    """Other programs put all sorts under “score”, so only a number from 0 to 1 counts."""
    score = parse_number((as_text(span.extra.get("score")) or "").strip())
    return score if score is not None and score <= 1 else None
