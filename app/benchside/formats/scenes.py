"""`<name>_segments.json`: scenes, as frames counted from 1 at one frame a second."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from benchside.core.text import normalise
from benchside.core.times import parse_seconds
from benchside.formats.jsonfile import read_json, write_json
from benchside.formats.records import JsonRecord, records, with_extra


@dataclass(frozen=True)
class SceneRow:
    """Times are seconds: the file's frames 1 to 10 are 0 to 10 here."""

    activity: str
    start: float
    end: float
    extra: dict[str, Any] = field(default_factory=dict)


def read_scenes(data: bytes, name: str) -> list[SceneRow]:
    return [_read_scene(row) for row in records(read_json(data, name), name)]


def write_scenes(rows: Sequence[SceneRow]) -> bytes:
    return write_json([_scene_fields(row) for row in rows])


def _read_scene(row: JsonRecord) -> SceneRow:
    first, last = _read_frame(row, "start"), _read_frame(row, "end")
    if last < first:
        raise row.error(f"“end” (frame {last}) is before “start” (frame {first}). Correct one.")
    return SceneRow(normalise(row.text("activity")), float(first - 1), float(last), row.unread())


def _read_frame(row: JsonRecord, key: str) -> int:
    value = row.require(key)
    # A clock time, or a number of seconds, would be read one second off.
    is_time = isinstance(value, str) and any(mark in value.lower() for mark in ":s")
    number = None if is_time else parse_seconds(value)
    if not number or not number.is_integer():
        raise row.wrong_value(key, "a whole frame number, counted from 1 at one frame a second")
    return int(number)


def _scene_fields(row: SceneRow) -> dict[str, Any]:
    first = round(row.start) + 1
    last = max(first, round(row.end))
    return with_extra({"activity": row.activity, "start": first, "end": last}, row.extra)
