"""Which column of a table holds what, told from its header."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from benchside.core.errors import InputError
from benchside.core.text import normalise

MAX_COLUMNS = 200
MAX_TITLE_ROWS = 50
COMPLETE_HEADER = 2

# Where a table has two names of one role, the earlier here is taken.
TITLES_BY_ROLE = {
    "start": ("start", "global start", "begin", "onset", "from", "in", "timestamp", "timecode", "time"),
    "end": ("end", "global end", "stop", "finish", "offset", "to", "out"),
    "duration": ("duration", "length"),
    "text": (
        *("text", "transcript text", "transcript", "transcription", "sentence", "utterance", "quote"),
        *("speech", "caption", "subtitle", "dialogue", "content", "words", "annotation"),
    ),
    "speaker": ("speaker", "speaker name", "speaker id", "participant", "who", "author", "name"),
    "speaker_label": ("speaker label",),
    "label": ("label", "labels", "category", "categories", "code", "codes", "coding", "tag", "tags"),
    "id": ("id", "annotation id", "span id"),
    "line_ids": ("transcript line ids", "line ids"),
}
_ROLES = {
    name.replace(" ", ""): (role, rank)
    for role, names in TITLES_BY_ROLE.items()
    for rank, name in enumerate(names)
}
_UNITS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds"), 0.001),
    **dict.fromkeys(("min", "mins", "minutes"), 60.0),
    **dict.fromkeys(("h", "hr", "hours"), 3600.0),
}
_CLOCK = re.compile(r"(h?h:)?m?m:ss([.,]\w+)?|ss\.msec")
_WANTED = {"start": "“start”", "text": "“text”, or of “label” for spans"}


class TableRow(NamedTuple):
    """`number` is its line in a file of text, or its row in a sheet."""

    number: int
    cells: list[str]


class TableColumn(NamedTuple):
    position: int
    title: str
    unit: float | None  # in seconds, where the title gives one


@dataclass(frozen=True)
class TableHeader:
    cells: list[str]
    columns: dict[str, TableColumn]

    @property
    def unused(self) -> list[str]:
        used = {column.position for column in self.columns.values()}
        return [title for position, title in enumerate(self.cells) if title and position not in used]


def likeness(cells: Sequence[str]) -> int:
    """`COMPLETE_HEADER` for a header that has all it needs, 1 for one that lacks something, and else 0."""
    roles = {found[0] for cell in cells[:MAX_COLUMNS] if (found := _role(cell))}
    if "start" in roles and roles & {"text", "label"}:
        return COMPLETE_HEADER
    return int(bool(roles) and sum(map(bool, cells)) > 1)


def read_header(cells: Sequence[str], place: str) -> TableHeader:
    titles = [normalise(cell) for cell in cells]
    if any(titles[MAX_COLUMNS:]):
        raise InputError(
            f"{place}: a table can have {MAX_COLUMNS} columns. Remove those that are not needed."
        )
    found = [(*known, position) for position, title in enumerate(titles) if (known := _role(title))]
    columns: dict[str, TableColumn] = {}
    for role, _, unit, position in sorted(found, key=lambda each: each[1]):
        first = columns.setdefault(role, TableColumn(position, titles[position], unit))
        if first.position != position and first.title.casefold() == titles[position].casefold():
            raise InputError(f"{place}: two columns are called “{first.title}”. Rename or remove one.")
    for role, wanted in _WANTED.items():
        if role not in columns and (role == "start" or "label" not in columns):
            shown = ", ".join(f"“{title[:30]}”" for title in titles[:10] if title)
            raise InputError(f"{place}: the columns are {shown}. Give one the name of {wanted}.")
    return TableHeader(titles, columns)


def with_units(header: TableRow, under: TableRow) -> TableRow | None:
    """The two rows as one, if the second only gives the columns' units."""
    units = [cell.strip(" ()[]-–").casefold() for cell in under.cells]
    if not any(units) or not all(not unit or unit in _UNITS or _CLOCK.fullmatch(unit) for unit in units):
        return None
    return TableRow(
        header.number, [f"{title} {unit}" for title, unit in zip_longest(header.cells, units, fillvalue="")]
    )


def _role(title: str) -> tuple[str, int, float | None] | None:
    """“Start time (ms)”, `startTime` and `START_MS` are all the start."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", unicodedata.normalize("NFKC", normalise(title[:80])))
    words = re.findall(r"[^\W_]+", _CLOCK.sub(" s ", spaced.casefold()))
    units = [_UNITS[word] for word in words[1:] if word in _UNITS]
    rest = words[:1] + [word for word in words[1:] if word not in _UNITS and word != "in"]
    name = "".join(rest)
    role = _ROLES.get(name) or _ROLES.get(re.sub("^time|time(stamp|code)?$", "", name))
    return (*role, units[0] if units else None) if role else None
