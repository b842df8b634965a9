"""Transcripts as JSON: cognitive-vqa's list of lines, or the `segments` of Whisper and WhisperX."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from benchside.core.text import normalise
from benchside.core.times import MAX_HOURS
from benchside.formats.jsonfile import write_json
from benchside.formats.lines import Times, TranscriptLine, Word, locate_words, sort_by_start
from benchside.formats.records import JsonRecord, records, refuse_repeats, with_extra
from benchside.formats.transcript_document import TranscriptDocument

_normalise_word = lru_cache(maxsize=2**14)(normalise)


def transcript_from(document: object, name: str) -> TranscriptDocument:
    is_whisper = isinstance(document, dict) and "segments" in document
    rows = JsonRecord(document, name).records("segments") if is_whisper else records(document, name)
    lines = [_read_line(row, position) for position, row in enumerate(rows)]
    refuse_repeats(rows, (line.source_id for line in lines), "id")
    return TranscriptDocument("Whisper JSON" if is_whisper else "JSON", sort_by_start(lines))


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


def _read_line(row: JsonRecord, position: int) -> TranscriptLine:
    start, end = row.interval()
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
    placed = locate_words([word for word in spoken if word and word[0]], text, bounds)
    words.clear()  # The parsed words take most of a long file's memory.
    return placed


def _read_word_fast(word: Any) -> tuple[str, Times | None] | None:
    """Read a well-formed word quickly, or return None. A long transcript has half a million words."""
    if type(word) is not dict or type(text := word.get("word")) is not str:
        return None
    start, end = word.get("start"), word.get("end")
    if type(start) is float and type(end) is float and 0 <= start <= end <= MAX_HOURS * 3600:
        return _normalise_word(text), (start, end)
    return None


def _read_word(row: JsonRecord) -> tuple[str, Times | None]:
    untimed = None in (row.get("start"), row.get("end"))
    return normalise(row.text("word")), None if untimed else row.interval()
