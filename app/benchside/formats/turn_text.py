"""Transcripts in which each turn is under a heading like `Ana  0:04`, as Otter and newer Teams write them."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from benchside.core.errors import InputError
from benchside.core.text import normalise, strip_invisible
from benchside.core.times import parse_seconds
from benchside.formats.jsonfile import text_lines
from benchside.formats.lines import TranscriptLine, guess_ends, sort_and_number
from benchside.formats.speaker_names import are_names, likely_names
from benchside.formats.transcript_document import TranscriptDocument

_TIME = r"(?P<time>\d{1,3}:\d\d(?::\d\d)?(?:\.\d{1,3})?)"
_HEADING = re.compile(rf"(?:(?P<name>[^\t\[]([^\t]*?\S)??)(?P<gap>\s+))?(?P<open>\()?{_TIME}(?(open)\):?)")
_ENDS_WITH_TIME = re.compile(r":\d\d(\.\d+)?(\):?)?$")
_DATE = re.compile(r"•|\b(19|20)\d\d\b|\d/\d")  # Otter's title has the date and then the recording's length.
_NOTICE = re.compile(r"Transcribed by https?://otter\.ai|.{1,100} (started|stopped) transcription")
_UNKNOWN_SPEAKER = "Unknown Speaker"
_MAX_HEADING_LENGTH = 120
_MAX_TITLE_ROWS = 20


class _Heading(NamedTuple):
    """`position` counts the rows that are not blank. `is_sure` is false where it might be a sentence."""

    position: int
    name: str
    time: str
    is_sure: bool


def is_turn_text(text: str) -> bool:
    rows = [row for _, row in _filled_rows(text[: 2**14].split("\n"))]
    headings = _headings(rows)
    if not headings or headings[0].position > _MAX_TITLE_ROWS:
        return False
    return len(headings) > 1 or (headings[0].is_sure and headings[0].position < len(rows) - 1)


def read_turn_text(text: str, name: str) -> TranscriptDocument:
    filled = _filled_rows(text_lines(text, name))
    rows = [row for _, row in filled]
    headings = _headings(rows)
    stops = [*(heading.position for heading in headings[1:]), len(rows)]
    bodies = [rows[heading.position + 1 : stop] for heading, stop in zip(headings, stops, strict=True)]
    places = [f"{name}, line {filled[heading.position][0]}" for heading in headings]
    if not headings or 3 * bodies.count([]) > len(bodies) > 1:
        place = places[bodies.index([])] if headings else name
        raise InputError(f"{place}: many times have no words under them. Write “Ana  0:04” above each turn.")
    starts = [_start(heading, place) for heading, place in zip(headings, places, strict=True)]
    speakers, bodies = _take_speakers(headings, bodies, rows)
    turns = [(start, normalise(" ".join(body))) for start, body in zip(starts, bodies, strict=True)]
    lines = (
        TranscriptLine(start, end, words, None if speaker == _UNKNOWN_SPEAKER else normalise(speaker) or None)
        for (start, words), end, speaker in zip(turns, guess_ends(turns), speakers, strict=True)
        if words
    )
    notes = ["The file gives only starts, so each line lasts until the next begins."]
    if early := next((n for n, (a, b) in enumerate(pairwise(starts), 1) if b < a), None):
        number = filled[headings[early].position][0]
        notes.append(f"The time in line {number} is before the one above it. Check that it begins a turn.")
    return TranscriptDocument("Otter or Teams", sort_and_number(lines), notes=notes)


def _filled_rows(lines: Sequence[str]) -> list[tuple[int, str]]:
    rows = enumerate((strip_invisible(line).strip() for line in lines), 1)
    return [(number, row) for number, row in rows if row and not _NOTICE.fullmatch(row)]


def _headings(rows: Sequence[str]) -> list[_Heading]:
    """“We meet at 10:30” is no heading, so after a single space the name must look like one."""
    found = [
        _Heading(position, match["name"] or "", match["time"], match["gap"] != " " or bool(match["open"]))
        for position, row in enumerate(rows)
        if len(row) <= _MAX_HEADING_LENGTH and _ENDS_WITH_TIME.search(row)
        if (match := _HEADING.fullmatch(row)) and not (match["gap"] == " " and _DATE.search(match["name"]))
    ]
    sure = [heading for heading in found if heading.is_sure]
    names = {heading.name for heading in sure}
    if 2 * len(sure) <= len(found):
        names |= likely_names([heading.name for heading in found])
    return [heading for heading in found if heading.name in names]


def _start(heading: _Heading, place: str) -> float:
    if (start := parse_seconds(heading.time)) is None:
        raise InputError(f"{place}: “{heading.time}” is not a time. Write it like 1:23 or 1:01:23.")
    return start


def _take_speakers(
    headings: list[_Heading], bodies: list[list[str]], rows: list[str]
) -> tuple[list[str], list[list[str]]]:
    """Where the times stand alone, each name may be on the row above its time, or on the row below."""
    if not any(heading.name for heading in headings) and all(len(body) > 1 for body in bodies[:-1]):
        above = [rows[heading.position - 1] for heading in headings]
        if headings[0].position and are_names(above):
            return above, [*(body[:-1] for body in bodies[:-1]), bodies[-1]]
        if len(bodies[-1]) > 1 and are_names(below := [body[0] for body in bodies]):
            return below, [body[1:] for body in bodies]
    return [heading.name for heading in headings], bodies
