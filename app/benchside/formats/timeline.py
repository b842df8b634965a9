"""`ground_truth_actions.json`: what the person did, and what state things were in."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from benchside.core.text import normalise
from benchside.formats.jsonfile import read_json, write_json
from benchside.formats.records import JsonRecord, records, with_extra

ACTION, STATE = "scientist_action", "state"


@dataclass(frozen=True)
class Entry:
    """An action or, where there is a `subject`, that thing's state.

    `conflicts` are the doubts that a person must settle. The file has no place for them.
    """

    start: float
    end: float
    text: str
    subject: str | None = None
    conflicts: tuple[str, ...] = ()
    extra: dict[str, Any] = field(default_factory=dict)

    @property
    def is_action(self) -> bool:
        return self.subject is None


def read_timeline(data: bytes, name: str) -> list[Entry]:
    """The entries in the file's order, which may not be their order in time."""
    return [_read_entry(row) for row in records(read_json(data, name), name)]


def write_timeline(entries: Iterable[Entry]) -> bytes:
    return write_json([with_extra(_fields(entry), entry.extra) for entry in entries])


def _read_entry(row: JsonRecord) -> Entry:
    def words(key: str) -> str:
        return normalise(row.filled_text(key))

    kind = words("type").lower().replace(" ", "_")
    start, end = row.interval()
    if kind == ACTION:
        return Entry(start, end, words("action"), extra=row.unread())
    if kind == STATE:
        return Entry(start, end, words("state"), words("subject"), extra=row.unread())
    raise row.wrong("type", f"“{ACTION}” or “{STATE}”")


def _fields(entry: Entry) -> dict[str, Any]:
    times = {"start": entry.start, "end": entry.end}
    if entry.is_action:
        return {"type": ACTION, **times, "action": entry.text}
    return {"type": STATE, **times, "subject": entry.subject, "state": entry.text}
