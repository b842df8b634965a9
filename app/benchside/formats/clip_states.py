"""`inferred_states.json`: what a model saw in each scene."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from benchside.core.times import parse_seconds
from benchside.formats.jsonfile import read_json, write_json
from benchside.formats.records import JsonRecord, records, with_extra

_STATE = "inferred_local_state"
_TIMESTAMP = re.compile(r"activity_\d+_([\d.]+)s_([\d.]+)s", re.IGNORECASE)


@dataclass(frozen=True)
class StateRow:
    """An imported row keeps its `timestamp` and `video` in `extra`, so that it is exported unchanged."""

    start: float
    end: float
    summary: str
    action: str
    extra: dict[str, Any] = field(default_factory=dict)


def read_clip_states(data: bytes, name: str) -> list[StateRow]:
    return [_read_state(row) for row in records(read_json(data, name), name)]


def write_clip_states(rows: Sequence[StateRow], video: str) -> bytes:
    return write_json([_state_fields(row, number, video) for number, row in enumerate(rows, 1)])


def _read_state(row: JsonRecord) -> StateRow:
    timestamp = row.text("timestamp")
    times = _parse_timestamp(timestamp)
    if times is None:
        raise row.wrong_value("timestamp", 'like "activity_3_140s_212s"')
    if times[1] < times[0]:
        raise row.error(f"“timestamp” ({timestamp}) ends before it starts. Correct it.")
    state = row.record(_STATE)
    summary, action = state.text("clip_summary"), state.text("current_action")
    state_extra = {_STATE: state.unread()} if state.unread() else {}
    return StateRow(*times, summary, action, {"timestamp": timestamp} | row.unread() | state_extra)


def _parse_timestamp(timestamp: str) -> tuple[float, float] | None:
    match = _TIMESTAMP.fullmatch(timestamp.strip())
    start, end = map(parse_seconds, match.groups()) if match else (None, None)
    return None if start is None or end is None else (start, end)


def _state_fields(row: StateRow, number: int, video: str) -> dict[str, Any]:
    timestamp, video = row.extra.get("timestamp", ""), row.extra.get("video", video)
    if _parse_timestamp(timestamp) != (row.start, row.end):
        timestamp = f"activity_{number}_{round(row.start)}s_{round(row.end)}s"
    state = with_extra({"clip_summary": row.summary, "current_action": row.action}, row.extra.get(_STATE, {}))
    return with_extra({"timestamp": timestamp, "video": video, _STATE: state}, row.extra)
