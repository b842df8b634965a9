"""Works out from a table's header which column has which role, such as start, text or label."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from benchside.core.errors import InputError
from benchside.core.text import normal_form, normalise

MAX_COLUMNS = 200
MAX_TITLE_ROWS = 50
COMPLETE_HEADER = 2

# If two columns could have the same role, the one whose title is listed first gets it.
TITLES_BY_ROLE = {
    "start": (
        *("start", "global start", "begin", "onset", "from", "in", "tmin", "xmin"),
        *("timestamp", "timecode", "time"),
    ),
    "end": ("end", "global end", "stop", "finish", "offset", "to", "out", "until", "tmax", "xmax"),
    "duration": ("duration", "length"),
    "text": (
        *("text", "transcript text", "transcript", "transcription", "sentence", "utterance", "quote"),
        *("speech", "caption", "subtitle", "dialogue", "content", "words", "annotation"),
    ),
    "speaker": ("speaker", "speaker name", "speaker id", "participant", "who", "author", "name"),
    "speaker_label": ("speaker label",),
    "label": ("label", "labels", "category", "categories", "code", "codes", "coding", "tag", "tags"),
    "tier": ("tier", "tier name"),
    "id": ("id", "annotation id", "span id"),
    "line_ids": ("transcript line ids", "line ids"),
}
_NOTE_TITLES = ("note", "notes", "comment", "comments")  # Only spans have notes.
_ROLES = {
    title.replace(" ", ""): (role, rank)
    for role, titles in TITLES_BY_ROLE.items()
    for rank, title in enumerate(titles)
}
_UNITS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds"), 0.001),
    **dict.fromkeys(("min", "mins", "minutes"), 60.0),
    **dict.fromkeys(("h", "hr", "hours"), 3600.0),
}
_CLOCK_UNIT = re.compile(r"(h?h:)?m?m:ss([.,]\w+)?|ss\.msec")
# “Timecode Out”, “TC out” and “Out point” all mean “out”.
_TIME_WORD = re.compile(r"^(time(stamp|code)?|tc)|(time(stamp|code)?|tc|point)$")
_ELAN_TIME = re.compile(r"(Begin Time|End Time|Duration) - .+")
_BEHAVIOUR_TITLES = frozenset(("behavior", "behaviour"))
_REQUIRED_ROLES = {"start": "“start”", "text": "“text”, or of “label” for spans"}


class TableRow(NamedTuple):
    """`number` is the line number in a text file, or the row number in a sheet."""

    number: int
    cells: list[str]

    def at(self, position: int) -> str:
        return self.cells[position] if position < len(self.cells) else ""


class TableColumn(NamedTuple):
    position: int
    title: str
    unit: float | None  # seconds per unit, if the title names a unit


@dataclass(frozen=True)
class TableHeader:
    cells: list[str]
    columns: dict[str, TableColumn]

    @property
    def unused(self) -> list[str]:
        used = {column.position for column in self.columns.values()}
        return [title for position, title in enumerate(self.cells) if title and position not in used]


def header_score(cells: Sequence[str]) -> int:
    """Return `COMPLETE_HEADER` if the required columns are named, 1 if only some are, and otherwise 0."""
    roles = {match[0] for cell in cells[:MAX_COLUMNS] if (match := _parse_title(cell))}
    if "start" in roles and (roles & {"text", "label"} or is_boris_header(cells) or elan_tier_columns(cells)):
        return COMPLETE_HEADER
    return int(bool(roles) and sum(map(bool, cells)) > 1)


def role_of(title: str) -> str | None:
    return match[0] if (match := _parse_title(title)) else None


def is_boris_header(cells: Sequence[str]) -> bool:
    """A column of behaviours holds the labels in BORIS's tables, and in any that has no other content."""
    titles = {cell.strip().casefold() for cell in cells[:MAX_COLUMNS]}
    if titles.isdisjoint(_BEHAVIOUR_TITLES):
        return False
    is_from_boris = "subject" in titles and not titles.isdisjoint(("behavior type", "status"))
    return is_from_boris or {"text", "label"}.isdisjoint(map(role_of, titles))


def elan_tier_columns(cells: Sequence[str]) -> list[int]:
    """Return the tiers' positions if this is ELAN's export with a column for each tier."""
    titles = [cell.strip() for cell in cells[:MAX_COLUMNS]]
    if not any(map(_ELAN_TIME.fullmatch, titles)):
        return []
    others = [n for n, title in enumerate(titles) if title and not _ELAN_TIME.fullmatch(title)]
    tiers = [n for n in others if titles[n].casefold() not in ("file", "file path")]
    roles = {role_of(titles[n]) for n in tiers}
    is_plain_table = "text" in roles and (None not in roles or not roles.isdisjoint(("speaker", "tier")))
    return [] if is_plain_table or roles == {"label"} else tiers


def check_width(cells: Sequence[str], place: str) -> None:
    if any(map(normalise, cells[MAX_COLUMNS:])):
        raise InputError(
            f"{place}: a table can have {MAX_COLUMNS} columns. Remove those that are not needed."
        )


def read_header(cells: Sequence[str], place: str) -> TableHeader:
    titles = [normalise(cell) for cell in cells]
    matches = [(*match, position) for position, title in enumerate(titles) if (match := _parse_title(title))]
    columns: dict[str, TableColumn] = {}
    for role, _, unit, position in sorted(matches, key=lambda match: match[1]):
        first = columns.setdefault(role, TableColumn(position, titles[position], unit))
        if first.position != position and first.title.casefold() == titles[position].casefold():
            raise InputError(f"{place}: two columns are called “{first.title}”. Rename or remove one.")
    for role, advice in _REQUIRED_ROLES.items():
        if role not in columns and (role == "start" or "label" not in columns):
            shown = ", ".join(f"“{title[:30]}”" for title in titles[:10] if title)
            raise InputError(f"{place}: the columns are {shown}. Give one the name of {advice}.")
    notes = [
        TableColumn(n, title, None) for n, title in enumerate(titles) if title.casefold() in _NOTE_TITLES
    ]
    if notes and "label" in columns:
        columns["note"] = notes[0]
    if "label" in columns:
        columns.pop("tier", None)
    return TableHeader(titles, columns)


def merge_units_row(header: TableRow, next_row: TableRow) -> TableRow | None:
    """Merge the header with the row under it if that row only gives units. Otherwise return None."""
    units = [cell.strip(" ()[]-–").casefold() for cell in next_row.cells]
    if not any(units) or not all(not unit or unit in _UNITS or _CLOCK_UNIT.fullmatch(unit) for unit in units):
        return None
    titles = [f"{title} {unit}" for title, unit in zip_longest(header.cells, units, fillvalue="")]
    return TableRow(header.number, titles)


def _parse_title(title: str) -> tuple[str, int, float | None] | None:
    """Return the role, its rank and the unit. “Start time (ms)”, `startTime` and `START_MS` all match."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", normal_form("NFKC", normalise(title[:80])))
    words = re.findall(r"[^\W_]+", _CLOCK_UNIT.sub(" s ", spaced.casefold()))
    units = [_UNITS[word] for word in words[1:] if word in _UNITS]
    rest = words[:1] + [word for word in words[1:] if word not in _UNITS]
    # “In” is the role in “Time in”, and says nothing in “End in seconds”.
    names = "".join(rest), "".join(rest[:1] + [word for word in rest[1:] if word != "in"])
    readings = (reading for name in names for reading in (name, _TIME_WORD.sub("", name)))
    role = next(filter(None, map(_ROLES.get, readings)), None)
    if units and rest == ["time", "in"]:
        role = _ROLES["time"]
    return (*role, units[0] if units else None) if role else None
