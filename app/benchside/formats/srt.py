"""SubRip subtitles, and the plain cues of SBV, Teams and Whisper's console output.

In SubRip, a speaker is written `[Name]: words`, and a span's labels as a first row of `#PLAN`.
"""

import re
from collections.abc import Iterable, Iterator

from benchside.core.text import normalise
from benchside.core.times import format_timestamp
from benchside.formats.console_cues import read_console_cues
from benchside.formats.cues import ZERO_WIDTH, SubtitleCue, has_unpadded_times, is_sbv, read_cues
from benchside.formats.labels import LabelledSpan
from benchside.formats.lines import TranscriptLine
from benchside.formats.speaker_names import are_names, looks_like_name
from benchside.formats.subtitles import (
    ENTITY,
    LINE_BREAK,
    STYLE_TAG,
    decode_entities,
    escape_text,
    interpret_cues,
    label_row,
)
from benchside.formats.transcript_document import TranscriptDocument

# SRT has no escapes, so only what players take for markup is taken out: “pH <7” stays.
_MARKUP = re.compile(rf"{STYLE_TAG}|\{{(?:\\[^{{}}]{{0,200}}|/?[biu])\}}", re.IGNORECASE)
_BREAK = re.compile(rf"{LINE_BREAK}|\[br\]", re.IGNORECASE)


def read_srt(text: str, name: str) -> TranscriptDocument:
    notes: list[str] = []
    cues = read_cues(text, name, notes)
    if is_sbv(text):
        return interpret_cues("SBV", cues, notes, _strip_markup, _read_lines)
    if _is_teams(cues):
        notes.append("The first row of each cue is read as its speaker, as Teams writes it.")
        return interpret_cues("Teams", cues, notes, _strip_markup, _read_teams_lines)
    return interpret_cues("SRT", cues, notes, _strip_markup, _read_lines)


def read_console_output(text: str, name: str) -> TranscriptDocument:
    notes: list[str] = []
    return interpret_cues(
        "Whisper output", read_console_cues(text, name, notes), notes, normalise, _read_lines
    )


def write_srt_lines(lines: Iterable[TranscriptLine]) -> bytes:
    return _encode(
        (line, [f"[{line.who}]: {line.text}" if line.who else escape_text(line.text)])
        for line in lines
        if line.text
    )


def write_srt_spans(spans: Iterable[LabelledSpan]) -> bytes:
    return _encode((span, [label_row(span), escape_text(span.text)]) for span in spans)


def _strip_markup(row: str) -> str:
    return normalise(decode_entities(_MARKUP.sub("", _BREAK.sub(" ", row))))


def _read_lines(cue: SubtitleCue) -> Iterator[TranscriptLine]:
    yield TranscriptLine(cue.start, cue.end, _strip_markup(" ".join(cue.rows)))


def _is_teams(cues: list[SubtitleCue]) -> bool:
    """Teams numbers no cues, and begins each with a row that holds only the speaker's name."""
    first_rows = [normalise(cue.rows[0]) for cue in cues if len(cue.rows) > 1]
    if cues[0].id.isdecimal() or 2 * len(first_rows) < len(cues) or any(row[:1] == "#" for row in first_rows):
        return False
    if any(":" in row or _MARKUP.search(row) for row in first_rows[:1]):
        return False
    mostly_names = 2 * sum(looks_like_name(row.title()) for row in first_rows) > len(first_rows)
    return are_names(first_rows) or (mostly_names and has_unpadded_times(cues))


def _read_teams_lines(cue: SubtitleCue) -> Iterator[TranscriptLine]:
    speaker, *rows = cue.rows if len(cue.rows) > 1 else ["", *cue.rows]
    yield TranscriptLine(cue.start, cue.end, _strip_markup(" ".join(rows)), normalise(speaker) or None)


def _encode(cues: Iterable[tuple[TranscriptLine | LabelledSpan, list[str]]]) -> bytes:
    blocks = []
    for number, (cue, rows) in enumerate(cues, 1):
        text = "\n".join(filter(None, rows))
        for markup in (_MARKUP, _BREAK, ENTITY):
            text = markup.sub(lambda tag: tag[0][0] + ZERO_WIDTH + tag[0][1:], text)
        text = text.replace("-->", f"--{ZERO_WIDTH}>")
        blocks.append(
            f"{number}\n{format_timestamp(cue.start, ',')} --> {format_timestamp(cue.end, ',')}\n{text}\n"
        )
    return "\n".join(blocks).encode()
