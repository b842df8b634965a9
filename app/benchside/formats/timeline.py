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
    """An entry is an action or, if it has a `subject`, the state of that subject.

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
    """Return the entries in the file's order, which may not be their order in time."""
    return [_read_entry(row) for row in records(read_json(data, name), name)]


def write_timeline(entries: Iterable[Entry]) -> bytes:
    return write_json([with_extra(_entry_fields(entry), entry.extra) for entry in entries])


def _read_entry(row: JsonRecord) -> Entry:
    def text(key: str) -> str:
        return normalise(row.filled_text(key))

    kind = text("type").lower().replace(" ", "_")
    start, end = row.interval()
    if kind == ACTION:
        return Entry(start, end, text("action"), extra=row.unread())
    if kind == STATE:
        return Entry(start, end, text("state"), text("subject"), extra=row.unread())
    raise row.wrong_value("type", f"“{ACTION}” or “{STATE}”")


def _entry_fields(entry: Entry) -> dict[str, Any]:
    times = {"start": entry.start, "end": entry.end}
    if entry.is_action:
        return {"type": ACTION, **times, "action": entry.text}
    return {"type": STATE, **times, "subject": entry.subject, "state": entry.text}
