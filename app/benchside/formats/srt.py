"""SubRip subtitles. A speaker is written `[Name]: words`, and a span's labels as a first row of `#PLAN`."""

import re
from collections.abc import Iterable, Iterator

from benchside.core.text import normalise
from benchside.core.times import stamp
from benchside.formats.cues import BREAK, SubtitleCue, guarded, label_row, read_cues, talk_of
from benchside.formats.labels import LabelledSpan
from benchside.formats.lines import TranscriptLine
from benchside.formats.transcript_document import TranscriptDocument

# SRT has no escapes, so only what players take for markup is taken out: “pH <7” stays.
_MARKUP = re.compile(r"</?(?:[bius]|font(?: [^<>]{0,200})?)>|\{\\[^{}]{0,200}\}", re.IGNORECASE)


def read_srt(text: str, name: str) -> TranscriptDocument:
    return talk_of("SRT", read_cues(text, name), _plain, _said)


def write_srt_lines(lines: Iterable[TranscriptLine]) -> bytes:
    return _written(
        (line, [f"[{line.who}]: {line.text}" if line.who else guarded(line.text)])
        for line in lines
        if line.text
    )


def write_srt_spans(spans: Iterable[LabelledSpan]) -> bytes:
    return _written((span, [label_row(span), guarded(span.text)]) for span in spans)


def _plain(row: str) -> str:
    return normalise(_MARKUP.sub("", row))


def _said(cue: SubtitleCue) -> Iterator[TranscriptLine]:
    yield TranscriptLine(cue.start, cue.end, _plain(" ".join(cue.rows)))


def _written(cues: Iterable[tuple[TranscriptLine | LabelledSpan, list[str]]]) -> bytes:
    blocks = []
    for number, (cue, rows) in enumerate(cues, 1):
        text = _MARKUP.sub(lambda tag: tag[0][0] + BREAK + tag[0][1:], "\n".join(filter(None, rows)))
        text = text.replace("-->", f"--{BREAK}>")
        blocks.append(f"{number}\n{stamp(cue.start, ',')} --> {stamp(cue.end, ',')}\n{text}\n")
    return "\n".join(blocks).encode()
