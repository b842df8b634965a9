"""Typed access to parsed JSON, with errors that name the file, the row and the cause."""

import json
from collections.abc import Iterable
from typing import Any

from benchside.core.errors import InputError
from benchside.core.times import MAX_HOURS, parse_seconds
from benchside.formats.jsonfile import check_count


class JsonRecord:
    """A JSON object and its place in a file. It notes which keys were read, so that the rest can be kept."""

    def __init__(self, value: object, place: str) -> None:
        if not isinstance(value, dict):
            raise InputError(f"{place}: this should be an object in {{…}}, not {_describe(value)}.")
        self.place = place
        self._fields: dict[str, Any] = value
        self._read: set[str] = set()

    def names(self) -> list[str]:
        return list(self._fields)

    def unread(self) -> dict[str, Any]:
        return {key: value for key, value in self._fields.items() if key not in self._read}

    def get(self, key: str) -> Any:
        self._read.add(key)
        return self._fields.get(key)

    def require(self, key: str) -> Any:
        if key not in self._fields:
            raise self.error(f"“{key}” is missing. Add it.")
        return self.get(key)

    def text(self, key: str) -> str:
        """Spreadsheets save text such as “12” as a number, so numbers are text too."""
        text = as_text(self.require(key))
        if text is None:
            raise self.wrong_value(key, "text")
        return text

    def optional_text(self, key: str) -> str | None:
        return None if self.get(key) is None else self.text(key)

    def filled_text(self, key: str) -> str:
        text = self.text(key)
        if not text.strip():
            raise self.error(f"“{key}” is empty. Fill it in.")
        return text

    def identifier(self, key: str) -> str:
        return self.filled_text(key).strip()

    def texts(self, key: str) -> list[str]:
        """Read a list of texts, a single text or nothing, as a list without blank texts."""
        value = self.get(key)
        values = value if isinstance(value, list) else [value]
        texts = [as_text(each) for each in values if each is not None]
        if None in texts:
            raise self.wrong_value(key, "text or a list of texts")
        return [text for text in texts if text and text.strip()]

    def integer(self, key: str, stop: int = 10**9, minimum: int = 0) -> int:
        number = as_whole(self.require(key), stop, minimum)
        if number is None:
            raise self.wrong_value(key, f"a whole number from {minimum} to {stop - 1:,}")
        return number

    def seconds(self, key: str) -> float:
        seconds = parse_seconds(self.require(key))
        if seconds is None:
            raise self.wrong_value(key, f'a time from 0 to {MAX_HOURS} hours, such as 83.5 or "0:01:23.5"')
        return seconds

    def interval(self, start_key: str = "start", end_key: str = "end") -> tuple[float, float]:
        start, end = self.seconds(start_key), self.seconds(end_key)
        if end < start:
            raise self.error(f"“{end_key}” ({end} s) is before “{start_key}” ({start} s). Correct one.")
        return start, end

    def record(self, key: str) -> "JsonRecord":
        return JsonRecord(self.require(key), f"{self.place}, {key}")

    def records(self, key: str) -> list["JsonRecord"]:
        return records(self.require(key), f"{self.place}, {key}")

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.place}: {cause}")

    def wrong_value(self, key: str, expected: str) -> InputError:
        return self.error(f"“{key}” should be {expected}, not {_describe(self.get(key))}.")


def records(value: object, place: str) -> list[JsonRecord]:
    """Wrap each row of a JSON list. Messages number the rows from 1."""
    if not isinstance(value, list):
        raise InputError(f"{place}: this should be a list in […], not {_describe(value)}.")
    check_count(len(value), place)
    return [JsonRecord(row, f"{place}, row {number}") for number, row in enumerate(value, 1)]


def refuse_repeats(rows: Iterable[JsonRecord], values: Iterable[str | None], key: str) -> None:
    first_rows: dict[str | None, int] = {}
    for number, (row, value) in enumerate(zip(rows, values, strict=True), 1):
        first = first_rows.setdefault(value, number)
        if first != number:
            raise row.error(f"row {first} has the same {key}, “{value}”. Change or remove one of them.")


def as_text(value: object) -> str | None:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value) if isinstance(value, str | int | float) and not isinstance(value, bool) else None


def as_whole(value: object, stop: int, minimum: int = 0) -> int | None:
    text = (as_text(value) or "").strip()
    fits = text.removeprefix("-").isdecimal() and len(text) < 20 and minimum <= int(text) < stop
    return int(text) if fits else None


def json_ids(ids: Iterable[str]) -> list[int | str]:
    """Write line ids as numbers, as the method's files do, unless they are something else, like a UUID."""
    return [int(line_id) if line_id.isdecimal() and len(line_id) < 16 else line_id for line_id in ids]


def with_extra(fields: dict[str, Any], extra: dict[str, Any]) -> dict[str, Any]:
    """Append the unknown keys that were kept on reading. They never replace a known key."""
    return fields | {key: value for key, value in extra.items() if key not in fields}


def _describe(value: object) -> str:
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 40 else f"{text[:40]}…"
