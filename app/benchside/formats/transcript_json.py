"""Transcripts as JSON: cognitive-vqa's list of lines, or the `segments` of Whisper and WhisperX."""

from collections.abc import Sequence
from typing import Any

from benchside.formats.jsonfile import write_json
from benchside.formats.lines import Times, TranscriptLine, Word, in_order, placed_words
from benchside.formats.records import Record, records, refuse_repeats, with_extra
from benchside.formats.talk import Talk
from benchside.formats.text import normalise


def transcript_from(document: object, name: str) -> Talk:
    wrapped = isinstance(document, dict) and "segments" in document
    rows = Record(document, name).records("segments") if wrapped else records(document, name)
    lines = [_read_line(row, position) for position, row in enumerate(rows)]
    refuse_repeats(rows, (line.source_id for line in lines), "id")
    return Talk("Whisper JSON" if wrapped else "JSON", in_order(lines))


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


def _read_line(row: Record, position: int) -> TranscriptLine:
    start, end = row.interval()
    text = normalise(row.text("text"))
    return TranscriptLine(
        start=start,
        end=end,
        text=text,
        speaker=normalise(row.optional_text("speaker") or "") or None,
        speaker_label=normalise(row.optional_text("speaker_label") or "") or None,
        words=_read_words(row.records("words"), text, (start, end)) if row.get("words") else (),
        source_id=str(position) if row.get("id") is None else row.identifier("id"),
        extra=row.unread(),
    )


def _read_words(rows: list[Record], text: str, line: Times) -> tuple[Word, ...]:
    spoken = [
        (word, None if None in (row.get("start"), row.get("end")) else row.interval())
        for row in rows
        if (word := normalise(row.text("word")))
    ]
    return placed_words(spoken, text, line)
