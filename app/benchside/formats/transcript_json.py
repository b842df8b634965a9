"""Transcripts as JSON: cognitive-vqa's list of lines, or the `segments` of Whisper and WhisperX."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from benchside.core.text import normalise
from benchside.core.times import MAX_HOURS
from benchside.formats.jsonfile import write_json
from benchside.formats.lines import Times, TranscriptLine, Word, in_order, placed_words
from benchside.formats.records import JsonRecord, records, refuse_repeats, with_extra
from benchside.formats.transcript_document import TranscriptDocument

_normalise_word = lru_cache(maxsize=2**14)(normalise)


def transcript_from(document: object, name: str) -> TranscriptDocument:
    wrapped = isinstance(document, dict) and "segments" in document
    rows = JsonRecord(document, name).records("segments") if wrapped else records(document, name)
    lines = [_read_line(row, position) for position, row in enumerate(rows)]
    refuse_repeats(rows, (line.source_id for line in lines), "id")
    return TranscriptDocument("Whisper JSON" if wrapped else "JSON", in_order(lines))


def write_transcript(lines: Sequence[TranscriptLine]) -> bytes:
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


def _read_words(row: JsonRecord, text: str, line: Times) -> tuple[Word, ...]:
    words = row.get("words")
    if not words:
        return ()
    clean = list(map(_clean_word, words)) if isinstance(words, list) else [None]
    spoken = map(_any_word, row.records("words")) if None in clean else clean
    placed = placed_words([each for each in spoken if each and each[0]], text, line)
    words.clear()  # they are most of a long file's memory
    return placed


def _clean_word(word: Any) -> tuple[str, Times | None] | None:
    """Nearly all are clean, and a long transcript has half a million."""
    if type(word) is not dict or type(text := word.get("word")) is not str:
        return None
    start, end = word.get("start"), word.get("end")
    if type(start) is float and type(end) is float and 0 <= start <= end <= MAX_HOURS * 3600:
        return _normalise_word(text), (start, end)
    return None


def _any_word(row: JsonRecord) -> tuple[str, Times | None]:
    untimed = None in (row.get("start"), row.get("end"))
    return normalise(row.text("word")), None if untimed else row.interval()
