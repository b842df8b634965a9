"""WebVTT, with Zoom's `Name: words`, Teams' `<v Name>`, and YouTube's rolling rows and word times."""

import html
import re
from collections.abc import Iterable, Iterator
from functools import partial

from benchside.core.errors import InputError
from benchside.core.text import normalise
from benchside.core.times import format_timestamp, milliseconds, parse_seconds
from benchside.formats.cues import SubtitleCue, read_cues
from benchside.formats.labels import LabelledSpan
from benchside.formats.lines import SpokenWord, TranscriptLine, Word, evenly_timed_words, locate_words
from benchside.formats.subtitles import (
    LINE_BREAK,
    STYLE_TAG,
    decode_entities,
    escape_text,
    interpret_cues,
    label_row,
)
from benchside.formats.transcript_document import TranscriptDocument

_SIGNATURE = re.compile(r"^[ \t]*WEBVTT\b", re.IGNORECASE | re.MULTILINE)
_VOICE = re.compile(r"<v(?:\.[^\s<>]{1,100})? ([^<>]{0,300})>", re.IGNORECASE)
_TIMESTAMP = re.compile(r"<(\d+:[\d:.,]{1,20}|\d{1,2}\.\d{3})>")
# Zoom escapes nothing, so only the standard's own tags are taken out: “pH <7” stays.
_TAG = re.compile(
    rf"<(?: ?/ ?)?(?:[biucv]|lang|ruby|rt|font)(?:[. ][^<>]{{0,300}})?>|{STYLE_TAG}", re.IGNORECASE
)
_BREAK = re.compile(LINE_BREAK, re.IGNORECASE)
_escape_html = partial(html.escape, quote=False)


def is_webvtt(text: str) -> bool:
    return bool(_SIGNATURE.search(text.lstrip()[:200].partition("-->")[0]))


def read_webvtt(text: str, name: str) -> TranscriptDocument:
    notes: list[str] = []
    cues = read_cues(text, name, notes, is_webvtt=True)
    return interpret_cues("WebVTT", cues, notes, _strip_markup, _read_lines)


def write_webvtt_lines(lines: Iterable[TranscriptLine]) -> bytes:
    return _encode((line, _prefix(line) + _with_timestamps(line)) for line in lines if line.text)


def write_webvtt_spans(spans: Iterable[LabelledSpan]) -> bytes:
    return _encode((span, _span_text(span)) for span in spans)


def _span_text(span: LabelledSpan) -> str:
    """A note follows its cue as a comment, which players do not show."""
    comment = f"\n\nNOTE {normalise(span.note)}" if span.note else ""
    return _escape_html(f"{label_row(span)}\n{escape_text(span.text)}".rstrip("\n") + comment)


def _strip_markup(row: str) -> str:
    return normalise(decode_entities(_TAG.sub("", _TIMESTAMP.sub("", _BREAK.sub(" ", row)))))


def _read_lines(cue: SubtitleCue) -> Iterator[TranscriptLine]:
    """Yield one line for each voice in the cue."""
    parts = ["", *_VOICE.split(" ".join(cue.rows))]
    for voice, marked in zip(parts[::2], parts[1::2], strict=True):
        if marked:
            text, speaker = _strip_markup(marked), _strip_markup(voice) or None
            yield TranscriptLine(cue.start, cue.end, text, speaker, words=_read_words(marked, text, cue))


def _read_words(marked: str, text: str, cue: SubtitleCue) -> tuple[Word, ...]:
    """Time the words from the cue's inner timestamps. Words between two timestamps share that time."""
    parts = _TIMESTAMP.split(marked)
    if len(parts) == 1:
        return ()
    times = [cue.start, *(_read_timestamp(each, cue) for each in parts[1::2]), cue.end]
    spoken: list[SpokenWord] = []
    for piece, start, end in zip(map(_strip_markup, parts[::2]), times, times[1:], strict=False):
        words = evenly_timed_words(piece, start, max(start, end))
        spoken += [(piece[word.offset : word.stop], (word.start, word.end)) for word in words]
    return locate_words(spoken, text, (cue.start, cue.end))


def _read_timestamp(text: str, cue: SubtitleCue) -> float:
    seconds = parse_seconds(text)
    if seconds is None:
        raise InputError(f"{cue.place}: “<{text}>” in this cue is not a time. Write it like <00:01:23.500>.")
    return min(max(seconds, cue.start), cue.end)


def _prefix(line: TranscriptLine) -> str:
    """Return the voice tag or, for a line with no speaker, whatever keeps it from being misread."""
    return f"<v {_escape_html(line.who)}>" if line.who else escape_text(line.text).removesuffix(line.text)


def _with_timestamps(line: TranscriptLine) -> str:
    """Insert word timestamps. The standard requires them to increase and to lie within the cue."""
    marks = []
    for word, following in zip(line.words, [*line.words[1:], None], strict=False):
        stop = word.offset + len(line.text[word.offset : following.offset if following else None].rstrip())
        joined = following and milliseconds(following.start) <= milliseconds(word.end)
        marks += [(word.offset, word.start)] if joined else [(word.offset, word.start), (stop, word.end)]
    pieces, written, latest = [], 0, milliseconds(line.start)
    for offset, seconds in marks:
        if latest < milliseconds(seconds) < milliseconds(line.end):
            pieces += [_escape_html(line.text[written:offset]), f"<{format_timestamp(seconds)}>"]
            written, latest = offset, milliseconds(seconds)
    return "".join(pieces) + _escape_html(line.text[written:])


def _encode(cues: Iterable[tuple[TranscriptLine | LabelledSpan, str]]) -> bytes:
    blocks = (
        f"\n{format_timestamp(cue.start)} --> {format_timestamp(cue.end)}\n{text}\n" for cue, text in cues
    )
    return f"WEBVTT\n{''.join(blocks)}".encode()
