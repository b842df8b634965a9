"""Transcripts: a JSON list of timed lines, or text with one `[H:MM:SS.mmm] words` a line."""

import re
from dataclasses import dataclass, field
from itertools import groupby, islice, pairwise
from typing import Any, NamedTuple

from benchside.errors import InputError
from benchside.formats.jsonfile import document_text, parse_json, resembles_json, write_json
from benchside.formats.records import Record, records, refuse_repeats, with_extra
from benchside.formats.text import normalise
from benchside.formats.times import parse_seconds

_STAMP = re.compile(r"\[ ?(-?\d+:[^\]]{0,40})\](.*)")
_HALF_STAMP = re.compile(r"\[\d+:\d\d|\d+:\d\d[\d:.,]*\]")
_MOST_TITLE_LINES = 10
_SECONDS_A_WORD = 0.4


class Word(NamedTuple):
    """Where a word is in its line's text (code points, `stop` exclusive), and when it is spoken."""

    offset: int
    stop: int
    start: float
    end: float


@dataclass(frozen=True)
class TranscriptLine:
    """`words` is empty when the source has no word times. `source_id` is what label files call the line."""

    start: float
    end: float
    text: str
    speaker: str | None = None
    speaker_label: str | None = None
    words: tuple[Word, ...] = ()
    source_id: str | None = None
    extra: dict[str, Any] = field(default_factory=dict)


def read_transcript(data: bytes, name: str) -> list[TranscriptLine]:
    """The lines in order of their start."""
    text = document_text(data, name)
    if is_stamped_text(text):
        return _read_stamped_text(text, name)
    if not resembles_json(text):
        raise InputError(f"{name}, line 1: a transcript is JSON, or has lines like “[0:01:23.500] words”.")
    document = parse_json(text, name)
    # Whisper and WhisperX put the list under “segments”.
    wrapped = isinstance(document, dict) and "segments" in document
    rows = Record(document, name).records("segments") if wrapped else records(document, name)
    lines = [_read_line(row, position) for position, row in enumerate(rows)]
    refuse_repeats(rows, (line.source_id for line in lines), "id")
    return sorted(lines, key=lambda line: line.start)


def write_transcript(lines: list[TranscriptLine]) -> bytes:
    """Ids count from 0, whatever they were in the source."""
    return write_json([with_extra(_line_fields(line, place), line.extra) for place, line in enumerate(lines)])


def _line_fields(line: TranscriptLine, place: int) -> dict[str, Any]:
    fields = {"id": place, "start": line.start, "end": line.end, "text": line.text}
    speaker = {"speaker": line.speaker, "speaker_label": line.speaker_label}
    words = [
        {"word": line.text[each.offset : each.stop], "start": each.start, "end": each.end}
        for each in line.words
    ]
    return {**fields, **speaker, **({"words": words} if words else {})}


def is_stamped_text(text: str) -> bool:
    """Whether a line with a time in brackets comes first, or just under a title."""
    opening = islice(filter(None, map(normalise, text[:4096].split("\n"))), _MOST_TITLE_LINES + 1)
    return any(_STAMP.match(line) for line in opening)


def _read_stamped_text(text: str, name: str) -> list[TranscriptLine]:
    """A line lasts until the next begins, and the last for as long as its words take to say."""
    stamped = sorted(enumerate(_stamped_lines(text, name)), key=lambda line: line[1][0])
    starts = sorted({start for _, (start, _) in stamped})
    next_start = dict(pairwise(starts))
    lines = []
    for position, (start, words) in stamped:
        end = next_start.get(start, round(start + _SECONDS_A_WORD * len(words), 3))
        lines.append(TranscriptLine(start, end, " ".join(words), source_id=str(position)))
    return lines


def _stamped_lines(text: str, name: str) -> list[tuple[float, list[str]]]:
    """Each time with its words. Text with no time of its own was wrapped from the line above."""
    lines: list[tuple[float, list[str]]] = []
    for number, line in enumerate(map(normalise, text.split("\n")), 1):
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


def _read_line(row: Record, position: int) -> TranscriptLine:
    start, end = row.interval()
    text = normalise(row.text("text"))
    return TranscriptLine(
        start=start,
        end=end,
        text=text,
        speaker=normalise(row.optional_text("speaker") or "") or None,
        speaker_label=normalise(row.optional_text("speaker_label") or "") or None,
        words=_read_words(row.records("words"), text, start, end) if row.get("words") else (),
        source_id=str(position) if row.get("id") is None else row.identifier("id"),
        extra=row.unread(),
    )


def _read_words(rows: list[Record], text: str, start: float, end: float) -> tuple[Word, ...]:
    """Nothing, if the text was edited after its words were timed."""
    spoken = [(word, row) for row in rows if (word := normalise(row.text("word")))]
    places = _locate([word for word, _ in spoken], text)
    if not places:
        return ()
    times = [None if None in (row.get("start"), row.get("end")) else row.interval() for _, row in spoken]
    if not any(times):
        return ()
    return tuple(Word(*place, *time) for place, time in zip(places, _fill(times, start, end), strict=True))


def _locate(words: list[str], text: str) -> list[tuple[int, int]]:
    """Where each word is, provided that together they are the whole text but for punctuation."""
    places, stop = [], 0
    for word in words:
        offset = text.find(word, stop)
        if offset < 0 or _has_words(text[stop:offset]):
            return []
        stop = offset + len(word)
        places.append((offset, stop))
    return [] if _has_words(text[stop:]) else places


def _has_words(text: str) -> bool:
    return any(character.isalnum() for character in text)


def _fill(times: list[tuple[float, float] | None], start: float, end: float) -> list[tuple[float, float]]:
    """WhisperX leaves numerals untimed: they share the gap between their neighbours."""
    filled: list[tuple[float, float]] = []
    for time, run in groupby(times):
        count = len(list(run))
        if time:
            filled += [time] * count
            continue
        following = times[len(filled) + count] if len(filled) + count < len(times) else None
        gap_start = filled[-1][1] if filled else start
        step = max(0, (following[0] if following else end) - gap_start) / count
        filled += pairwise(round(gap_start + step * index, 3) for index in range(count + 1))
    return filled
