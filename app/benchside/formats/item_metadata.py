"""`item_metadata.json`: the moment that each question is about, and the clip that goes with it."""

from dataclasses import dataclass, field
from typing import Any

from benchside.formats.jsonfile import read_json, write_json
from benchside.formats.records import JsonRecord, with_extra


@dataclass(frozen=True)
class Query:
    reference_start: float
    reference_end: float
    window: tuple[float, float] | None
    extra: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class ItemMetadata:
    """`queries` and `interview_queries` are keyed by annotation id."""

    video: str
    duration: float
    queries: dict[str, Query]
    interview_queries: dict[str, Query]
    intro_seconds: float = 0
    extra: dict[str, Any] = field(default_factory=dict)


def read_item_metadata(data: bytes, name: str) -> ItemMetadata:
    document = JsonRecord(read_json(data, name), name)
    return ItemMetadata(
        video=document.optional_text("video") or "",
        duration=document.seconds("video_duration_seconds"),
        queries=_read_queries(document, "queries"),
        interview_queries=_read_queries(document, "interview_queries"),
        intro_seconds=document.seconds("intro_seconds") if document.get("intro_seconds") else 0,
        extra=document.unread(),
    )


def write_item_metadata(metadata: ItemMetadata) -> bytes:
    fields = {
        "video": metadata.video,
        "video_duration_seconds": metadata.duration,
        "queries": {key: _query_fields(query) for key, query in metadata.queries.items()},
        "interview_queries": {key: _query_fields(query) for key, query in metadata.interview_queries.items()},
    }
    if metadata.intro_seconds:
        fields["intro_seconds"] = metadata.intro_seconds
    return write_json(with_extra(fields, metadata.extra))


def _read_queries(document: JsonRecord, key: str) -> dict[str, Query]:
    if not document.get(key):
        return {}
    queries = document.record(key)
    return {name.strip(): _read_query(queries.record(name)) for name in queries.names()}


def _read_query(query: JsonRecord) -> Query:
    start, end = query.interval("reference_start", "reference_end")
    if not query.get("video_window"):
        return Query(start, end, None, query.unread())
    window = query.record("video_window")
    times = window.interval()
    # The window's own unknown keys are kept in `extra`, under its name.
    window_extra = {"video_window": window.unread()} if window.unread() else {}
    return Query(start, end, times, query.unread() | window_extra)


def _query_fields(query: Query) -> dict[str, Any]:
    extra = dict(query.extra)
    window_extra = extra.pop("video_window", {})
    fields: dict[str, Any] = {"reference_start": query.reference_start, "reference_end": query.reference_end}
    if query.window:
        fields["video_window"] = with_extra({"start": query.window[0], "end": query.window[1]}, window_extra)
    return with_extra(fields, extra)
