"""The formats that transcripts and spans are written in. Each value is its files' extension."""

from collections.abc import Sequence
from enum import StrEnum

from benchside.formats.delimited import write_csv_lines, write_csv_spans
from benchside.formats.eaf_writing import write_eaf_lines, write_eaf_spans
from benchside.formats.labels import LabelledSpan, write_labels
from benchside.formats.lines import TranscriptLine
from benchside.formats.srt import write_srt_lines, write_srt_spans
from benchside.formats.transcript_json import write_transcript
from benchside.formats.webvtt import write_webvtt_lines, write_webvtt_spans


class Target(StrEnum):
    JSON = "json"
    SRT = "srt"
    VTT = "vtt"
    CSV = "csv"
    EAF = "eaf"


def write_lines(lines: Sequence[TranscriptLine], target: Target) -> bytes:
    return {
        Target.JSON: write_transcript,
        Target.SRT: write_srt_lines,
        Target.VTT: write_webvtt_lines,
        Target.CSV: write_csv_lines,
        Target.EAF: write_eaf_lines,
    }[target](lines)


def write_spans(
    spans: Sequence[LabelledSpan], target: Target, video: str = "", transcript_file: str = ""
) -> bytes:
    """Only JSON names the files that the spans belong to."""
    if target == Target.JSON:
        return write_labels(spans, video, transcript_file)
    return {
        Target.SRT: write_srt_spans,
        Target.VTT: write_webvtt_spans,
        Target.CSV: write_csv_spans,
        Target.EAF: write_eaf_spans,
    }[target](spans)
