"""Transcripts as JSON: cognitive-vqa's list of lines, or the `segments` of Whisper and WhisperX."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from benchside.core.grouping import grouped
from benchside.core.text import normalise
from benchside.core.times import MAX_HOURS
from benchside.formats.jsonfile import write_json
from benchside.formats.lines import SpokenWord, Times, TranscriptLine, Word, locate_words, sort_by_start
from benchside.formats.recognized_speech import Speech, fill_times, spoken_words, time_notes
from benchside.formats.records import JsonRecord, records, refuse_repeats, with_extra
from benchside.formats.speech_services import in_milliseconds, read_speech, speech_reader
from benchside.formats.transcript_document import TranscriptDocument

_HESITATION = "[*]"  # whisper-timestamped lists these among the words, but not in the text.
_MILLISECONDS_NOTE = (
    "Times are read as seconds, but look like milliseconds. If they are, divide them by 1,000."
)
_normalise_word = lru_cache(maxsize=2**14)(normalise)


def transcript_from(document: object, name: str) -> TranscriptDocument:
    if reader := speech_reader(document):
        return reader(document, name)
    if not isinstance(document, dict) or "segments" not in document:
        rows = records(document, name)
        notes = [_MILLISECONDS_NOTE] if isinstance(document, list) and in_milliseconds(document) else []
        return TranscriptDocument("JSON", _read_lines(rows, [row.interval() for row in rows]), notes=notes)
    top = JsonRecord(document, name)
    rows = top.records("segments")
    segments = [_read_segment(row) for row in rows]
    lines = _read_lines(rows, fill_times(segments))
    if top.get("words") and not any(line.words for line in lines):
        lines = _with_words(lines, [read_speech(row, "word", "text") for row in top.records("words")])
    return TranscriptDocument("Whisper JSON", lines, notes=time_notes(segments))


def write_transcript(lines: Sequence[TranscriptLine]) -> bytes:
    """The lines get new ids, counted from 0, whatever their ids were in the source."""
    return write_json([with_extra(_line_fields(line, i), line.extra) for i, line in enumerate(lines)])


def _line_fields(line: TranscriptLine, index: int) -> dict[str, Any]:
    fields = {"id": index, "start": line.start, "end": line.end, "text": line.text}
    speaker = {"speaker": line.speaker, "speaker_label": line.speaker_label}
    words = [
        {"word": line.text[word.offset : word.stop], "start": word.start, "end": word.end}
        for word in line.words
    ]
    return {**fields, **speaker, **({"words": words} if words else {})}


def _read_segment(row: JsonRecord) -> Speech:
    start, end = (None if row.require(key) is None else row.seconds(key) for key in ("start", "end"))
    return Speech(row.text("text"), start, end, place=row.place)


def _read_lines(rows: list[JsonRecord], times: list[Times]) -> list[TranscriptLine]:
    lines = [_read_line(row, position, *times[position]) for position, row in enumerate(rows)]
    refuse_repeats(rows, (line.source_id for line in lines), "id")
    return sort_by_start(lines)


def _with_words(lines: list[TranscriptLine], words: list[Speech]) -> list[TranscriptLine]:
    """OpenAI's service lists the words apart from the segments. Each goes to the line around its middle."""
    starts = [line.start for line in lines]
    by_line = grouped(
        words, lambda word: max(bisect_right(starts, ((word.start or 0) + (word.end or 0)) / 2) - 1, 0)
    )
    return [
        replace(line, words=locate_words(spoken_words(by_line[index]), line.text, (line.start, line.end)))
        for index, line in enumerate(lines)
    ]


def _read_line(row: JsonRecord, position: int, start: float, end: float) -> TranscriptLine:
    text = normalise(row.text("text"))
    return TranscriptLine(
        start=start,
        end=end,
        text=text,
        speaker=normalise(row.optional_text("speaker") or "") or None,
        speaker_label=normalise(row.optional_text("speaker_label") or "") or None,
        words=_read_words(row, text, (start, end)),
        source_id=str(position) if row.get("id") is None else row.identifier("id"),
        extra=row.unread(),
    )


def _read_words(row: JsonRecord, text: str, bounds: Times) -> tuple[Word, ...]:
    words = row.get("words")
    if not words:
        return ()
    fast = list(map(_read_word_fast, words)) if isinstance(words, list) else [None]
    spoken = map(_read_word, row.records("words")) if None in fast else fast
    placed = locate_words(
        [word for word in spoken if word and word[0] not in ("", _HESITATION)], text, bounds
    )
    words.clear()  # The parsed words take most of a long file's memory.
    return placed


def _read_word_fast(word: Any) -> SpokenWord | None:
    """Read a well-formed word quickly, or return None. A long transcript has half a million words."""
    if type(word) is not dict or type(text := word.get("word", word.get("text"))) is not str:
        return None
    start, end = word.get("start"), word.get("end")
    if type(start) is float and type(end) is float and 0 <= start <= end <= MAX_HOURS * 3600:
        return _normalise_word(text), (start, end)
    return None


def _read_word(row: JsonRecord) -> SpokenWord:
    return next(iter(spoken_words([read_speech(row, "word", "text")])), ("", None))
