"""Transcripts as text, with one `[H:MM:SS.mmm] words` a line."""

import re
from itertools import islice

from benchside.core.errors import InputError
from benchside.core.text import normalise
from benchside.core.times import parse_seconds
from benchside.formats.jsonfile import text_lines
from benchside.formats.lines import TranscriptLine, guess_ends, sort_by_start
from benchside.formats.speaker_names import are_names
from benchside.formats.transcript_document import TranscriptDocument

_TIMESTAMP = re.compile(r"\[ ?(-?\d+:[^\]]{0,40})\](.*)")
_BROKEN_TIMESTAMP = re.compile(r"\[\d+:\d\d|\d+:\d\d[\d:.,]*\]")
_MAX_TITLE_LINES = 10


def is_timestamped_text(text: str) -> bool:
    """Tell whether a line with a time in brackets comes first, or just under a title."""
    opening = islice(filter(None, map(normalise, text[:4096].split("\n"))), _MAX_TITLE_LINES + 1)
    return any(_TIMESTAMP.match(line) for line in opening)


def read_timestamped_text(text: str, name: str) -> TranscriptDocument:
    turns = _parse_lines(text, name)
    # Copied from Teams, each time has a name beside it and the words under it.
    has_names = all(len(rows) > 1 for _, rows in turns) and are_names([rows[0] for _, rows in turns])
    speakers = [rows.pop(0) or None if has_names else None for _, rows in turns]
    texts = [(start, " ".join(filter(None, rows))) for start, rows in turns]
    lines = (
        TranscriptLine(start, end, words, speakers[position], source_id=str(position))
        for position, ((start, words), end) in enumerate(zip(texts, guess_ends(texts), strict=True))
    )
    notes = ["What stands beside each time is read as its speaker."] if has_names else []
    return TranscriptDocument("Timed text", sort_by_start(lines), notes=notes)


def _parse_lines(text: str, name: str) -> list[tuple[float, list[str]]]:
    """Return each time with its rows of text. A line with no time continues the line above it."""
    lines: list[tuple[float, list[str]]] = []
    for number, line in enumerate(map(normalise, text_lines(text, name)), 1):
        match = _TIMESTAMP.match(line)
        if match and (start := parse_seconds(match[1])) is not None:
            lines.append((start, [match[2].strip()]))
        elif match or _BROKEN_TIMESTAMP.match(line):
            raise InputError(
                f"{name}, line {number}: “{line[:30]}” does not begin with a time. "
                "Write it like “[0:01:23.500] words”."
            )
        elif lines and line:
            lines[-1][1].append(line)
    return lines
