"""Transcripts and spans, in any format that Benchside reads."""

from benchside.core.errors import InputError
from benchside.formats.delimited import read_delimited
from benchside.formats.eaf import read_eaf
from benchside.formats.file_formats import FileFormat, detect_format
from benchside.formats.jsonfile import document_text, parse_json
from benchside.formats.label_studio import is_label_studio, label_studio_from
from benchside.formats.labels import labels_from
from benchside.formats.lines import TranscriptLine as TranscriptLine
from benchside.formats.lines import Word as Word
from benchside.formats.praat import read_textgrid
from benchside.formats.records import as_text
from benchside.formats.srt import read_console_output, read_srt
from benchside.formats.timestamped_text import read_timestamped_text
from benchside.formats.transcript_document import TranscriptDocument
from benchside.formats.transcript_json import transcript_from
from benchside.formats.transcript_json import write_transcript as write_transcript
from benchside.formats.turn_text import read_turn_text
from benchside.formats.webvtt import read_webvtt
from benchside.formats.word import is_word, read_paragraphs
from benchside.formats.xlsx import is_workbook, read_xlsx


def read_transcript(data: bytes, name: str) -> list[TranscriptLine]:
    """Return the lines in order of their start, and refuse a file that holds only spans."""
    document = read_transcript_document(data, name)
    if document.spans is not None and not document.lines:
        raise InputError(f"{name} holds labelled spans, and no transcript. Name the transcript's file.")
    return document.lines


def read_transcript_document(data: bytes, name: str) -> TranscriptDocument:
    if is_word(data):
        document = _read_word(data, name)
    elif is_workbook(data):
        document = read_xlsx(data, name)
    elif (file_format := detect_format(text := document_text(data, name))) in _READERS:
        document = _READERS[file_format](text, name)
    else:
        raise InputError(
            f"{name}, line 1: a transcript is JSON, or subtitles, Teams, Otter, ELAN, "
            "a table with “start” and “text”, or lines like “[0:01:23.500] words”."
        )
    # Benchside's own JSON may hold the transcript of a silent recording.
    if not document.lines and document.spans is None and document.format_name != "JSON":
        raise InputError(f"{name} has times, but neither words nor labels. Fill them in, or save it again.")
    return document


def _read_word(data: bytes, name: str) -> TranscriptDocument:
    text = "\n".join(read_paragraphs(data, name))
    if (file_format := detect_format(text)) not in _READERS:
        raise InputError(
            f"{name} is a Word document with no times that Benchside knows. A transcript has "
            "“Ana  0:04” or “0:0:4.0 --> 0:0:6.500” above each turn, as Teams and Otter write it."
        )
    return _READERS[file_format](text, name)


def _read_json(text: str, name: str) -> TranscriptDocument:
    # Whisper and WhisperX write NaN for a score or a word's time that they lack.
    document = parse_json(text, name, nan_is_null='"segments"' in text)
    if is_label_studio(document):
        return label_studio_from(document, name)
    if isinstance(document, dict) and "annotations" in document:
        files = as_text(document.get("video")) or "", as_text(document.get("transcript_file")) or ""
        return TranscriptDocument("JSON", spans=labels_from(document, name), files=files)
    return transcript_from(document, name)


_READERS = {
    FileFormat.JSON: _read_json,
    FileFormat.TIMESTAMPED_TEXT: read_timestamped_text,
    FileFormat.SRT: read_srt,
    FileFormat.WEBVTT: read_webvtt,
    FileFormat.CONSOLE_OUTPUT: read_console_output,
    FileFormat.TURN_TEXT: read_turn_text,
    FileFormat.EAF: read_eaf,
    FileFormat.TEXTGRID: read_textgrid,
    FileFormat.DELIMITED: read_delimited,
}
