"""RTTM, in which diarizers say who speaks when: `SPEAKER file 1 6.69 0.43 <NA> <NA> name <NA> <NA>`."""

import re
from typing import NamedTuple

from benchside.core.errors import InputError
from benchside.core.text import normalise
from benchside.core.times import parse_seconds
from benchside.formats.jsonfile import document_text, text_lines

_EXAMPLE = "SPEAKER lab 1 6.69 0.43 <NA> <NA> Ana <NA> <NA>"
# The name is all that lies before the last two fields, since people type names with spaces in them.
_ROW = re.compile(
    r"SPEAKER (?P<file>.+?) \S+ (?P<start>\S+) (?P<duration>\S+) <NA> \S+ (?P<name>.+?)"
    r"(?: (?:<NA>|[\d.]+)){0,2}",
    re.IGNORECASE,
)
_LIKE_A_ROW = re.compile(r"(SPEAKER|SPKR-INFO) .*<NA>", re.IGNORECASE)
_OTHER_ROW = re.compile(
    r";|#|(SPKR-INFO|SEGMENT|NOSCORE|NO_RT_METADATA|LEXEME|NON-LEX|NON-SPEECH|FILLER|EDIT|IP|SU|CB|A/P) "
)
_MAX_ROW_LENGTH = 500


class Turn(NamedTuple):
    """One person speaks from `start` to `end`. Turns may overlap."""

    start: float
    end: float
    speaker: str


def is_rttm(text: str) -> bool:
    """Tell whether a speaker's row appears near the top, perhaps under a title or comments."""
    return any(_LIKE_A_ROW.match(normalise(line)) for line in text[:4096].split("\n"))


def read_rttm(data: bytes, name: str) -> list[Turn]:
    """Return the turns in order of their start, skipping comments and rows of other types."""
    turns, files = [], set()
    for number, line in enumerate(map(normalise, text_lines(document_text(data, name), name)), 1):
        if not _is_meant_as_turn(line):
            continue
        place = f"{name}, line {number}"
        row = _ROW.fullmatch(line) if len(line) <= _MAX_ROW_LENGTH else None
        if row is None or "<NA>" in row["name"].upper():
            raise InputError(f"{place}: “{line[:60]}” is not a speaker's turn. Write it like “{_EXAMPLE}”.")
        files.add(row["file"])
        if len(files) > 1:
            raise InputError(
                f"{place}: the turns of a second recording, “{row['file']}”, begin here. "
                "Give each recording a file of its own."
            )
        start, duration = parse_seconds(row["start"]), parse_seconds(row["duration"])
        if start is None or duration is None:
            field = "start" if start is None else "duration"
            raise InputError(
                f"{place}: the {field}, “{row[field][:30]}”, is not a time. Write seconds, like 6.69."
            )
        turns.append(Turn(start, round(start + duration, 6), row["name"]))
    if not turns:
        raise InputError(f"{name} names no speakers. It needs lines like “{_EXAMPLE}”.")
    return sorted(turns)


def _is_meant_as_turn(line: str) -> bool:
    """A row that is cut short or misspelt counts too, so that it is reported rather than skipped."""
    return line.partition(" ")[0] == "SPEAKER" or ("<NA>" in line.upper() and not _OTHER_ROW.match(line))
