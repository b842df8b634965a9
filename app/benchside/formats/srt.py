"""SubRip subtitles. A speaker is written `[Name]: words`, and a span's labels as a first row of `#PLAN`."""

import re
from collections.abc import Iterable, Iterator

from benchside.core.text import normalise
from benchside.core.times import format_timestamp
from benchside.formats.cues import ZERO_WIDTH, SubtitleCue, escape_text, interpret_cues, label_row, read_cues
from benchside.formats.labels import LabelledSpan
from benchside.formats.lines import TranscriptLine
from benchside.formats.transcript_document import TranscriptDocument

# SRT has no escapes, so only what players take for markup is taken out: “pH <7” stays.
_MARKUP = re.compile(r"</?(?:[bius]|font(?: [^<>]{0,200})?)>|\{\\[^{}]{0,200}\}", re.IGNORECASE)


def read_srt(text: str, name: str) -> TranscriptDocument:
    return interpret_cues("SRT", read_cues(text, name), _strip_markup, _read_lines)


def write_srt_lines(lines: Iterable[TranscriptLine]) -> bytes:
    return _encode(
        (line, [f"[{line.who}]: {line.text}" if line.who else escape_text(line.text)])
        for line in lines
        if line.text
    )


def write_srt_spans(spans: Iterable[LabelledSpan]) -> bytes:
    return _encode((span, [label_row(span), escape_text(span.text)]) for span in spans)


def _strip_markup(row: str) -> str:
    return normalise(_MARKUP.sub("", row))


def _read_lines(cue: SubtitleCue) -> Iterator[TranscriptLine]:
    yield TranscriptLine(cue.start, cue.end, _strip_markup(" ".join(cue.rows)))


def _encode(cues: Iterable[tuple[TranscriptLine | LabelledSpan, list[str]]]) -> bytes:
    blocks = []
    for number, (cue, rows) in enumerate(cues, 1):
        text = _MARKUP.sub(lambda tag: tag[0][0] + ZERO_WIDTH + tag[0][1:], "\n".join(filter(None, rows)))
        text = text.replace("-->", f"--{ZERO_WIDTH}>")
        blocks.append(
            f"{number}\n{format_timestamp(cue.start, ',')} --> {format_timestamp(cue.end, ',')}\n{text}\n"
        )
    return "\n".join(blocks).encode()
