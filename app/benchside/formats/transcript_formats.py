"""The formats that transcripts and spans are written in. Each value is its files' extension."""

from collections.abc import Sequence
from enum import StrEnum

from benchside.formats.delimited import write_csv_lines, write_csv_spans
from benchside.formats.eaf_writer import write_eaf_lines, write_eaf_spans
from benchside.formats.labels import LabelledSpan, write_labels
from benchside.formats.lines import TranscriptLine
from benchside.formats.srt import write_srt_lines, write_srt_spans
from benchside.formats.transcript_json import write_transcript
from benchside.formats.webvtt import write_webvtt_lines, write_webvtt_spans


class TranscriptFormat(StrEnum):
    JSON = "json"
    SRT = "srt"
    VTT = "vtt"
    CSV = "csv"
    EAF = "eaf"


def write_lines(lines: Sequence[TranscriptLine], target: TranscriptFormat, video: str = "") -> bytes:
    """Only ELAN names the video that the lines belong to."""
    if target == TranscriptFormat.EAF:
        return write_eaf_lines(lines, video)
    return {
        TranscriptFormat.JSON: write_transcript,
        TranscriptFormat.SRT: write_srt_lines,
        TranscriptFormat.VTT: write_webvtt_lines,
        TranscriptFormat.CSV: write_csv_lines,
    }[target](lines)


def write_spans(
    spans: Sequence[LabelledSpan], target: TranscriptFormat, video: str = "", transcript_file: str = ""
) -> bytes:
    """Only JSON and ELAN name the files that the spans belong to."""
    if target == TranscriptFormat.JSON:
        return write_labels(spans, video, transcript_file)
    if target == TranscriptFormat.EAF:
        return write_eaf_spans(spans, video)
    return {
        TranscriptFormat.SRT: write_srt_spans,
        TranscriptFormat.VTT: write_webvtt_spans,
        TranscriptFormat.CSV: write_csv_spans,
    }[target](spans)
