"""Transcripts as text, with one `[H:MM:SS.mmm] words` a line."""

import re
from itertools import islice

from benchside.core.errors import InputError
from benchside.core.text import normalise
from benchside.core.times import parse_seconds
from benchside.formats.jsonfile import text_lines
from benchside.formats.lines import TranscriptLine, guessed_ends, in_order
from benchside.formats.transcript_document import TranscriptDocument

_STAMP = re.compile(r"\[ ?(-?\d+:[^\]]{0,40})\](.*)")
_HALF_STAMP = re.compile(r"\[\d+:\d\d|\d+:\d\d[\d:.,]*\]")
_MOST_TITLE_LINES = 10


def is_stamped_text(text: str) -> bool:
    """Whether a line with a time in brackets comes first, or just under a title."""
    opening = islice(filter(None, map(normalise, text[:4096].split("\n"))), _MOST_TITLE_LINES + 1)
    return any(_STAMP.match(line) for line in opening)


def read_stamped_text(text: str, name: str) -> TranscriptDocument:
    said = [(start, " ".join(words)) for start, words in _stamped_lines(text, name)]
    lines = (
        TranscriptLine(start, end, words, source_id=str(position))
        for position, ((start, words), end) in enumerate(zip(said, guessed_ends(said), strict=True))
    )
    return TranscriptDocument("Timed text", in_order(lines))


def _stamped_lines(text: str, name: str) -> list[tuple[float, list[str]]]:
    """Each time with its words. Text with no time of its own was wrapped from the line above."""
    lines: list[tuple[float, list[str]]] = []
    for number, line in enumerate(map(normalise, text_lines(text, name)), 1):
        stamp = _STAMP.match(line)
        if stamp and (start := parse_seconds(stamp[1])) is not None:
            lines.append((start, stamp[2].split()))
        elif stamp or _HALF_STAMP.match(line):
            raise InputError(
                f"{name}, line {number}: “{line[:30]}” does not begin with a time. "
                "Write it like “[0:01:23.500] words”."
            )
        elif lines:
            lines[-1][1].extend(line.split())
    return lines
