"""WebVTT, with Zoom's `Name: words`, Teams' `<v Name>`, and YouTube's rolling rows and word times."""

import html
import re
from collections.abc import Iterable, Iterator
from functools import partial

from benchside.core.errors import InputError
from benchside.core.text import normalise
from benchside.core.times import milliseconds, parse_seconds, stamp
from benchside.formats.cues import SubtitleCue, guarded, label_row, read_cues, talk_of
from benchside.formats.labels import LabelledSpan
from benchside.formats.lines import Times, TranscriptLine, Word, evenly_timed_words, placed_words
from benchside.formats.transcript_document import TranscriptDocument

_SIGNATURE = re.compile(r"^[ \t]*WEBVTT\b", re.IGNORECASE | re.MULTILINE)
_VOICE = re.compile(r"<v(?:\.[^\s<>]{1,100})? ([^<>]{0,300})>", re.IGNORECASE)
_STAMP = re.compile(r"<(\d+:[\d:.,]{1,20})>")
# Zoom escapes nothing, so only the standard's own tags are taken out: “pH <7” stays.
_TAG = re.compile(r"</?(?:[biuc]|v|lang|ruby|rt|font)(?:[. ][^<>]{0,300})?>", re.IGNORECASE)
_ESCAPE = re.compile(r"&(?:\w{2,30}|#\w{1,8});")
_escaped = partial(html.escape, quote=False)


def is_webvtt(text: str) -> bool:
    return bool(_SIGNATURE.search(text.lstrip()[:200].partition("-->")[0]))


def read_webvtt(text: str, name: str) -> TranscriptDocument:
    return talk_of("WebVTT", read_cues(text, name, has_asides=True), _plain, _said)


def write_webvtt_lines(lines: Iterable[TranscriptLine]) -> bytes:
    return _written(
        (line, f"<v {_escaped(line.who)}>{_with_times(line)}" if line.who else _unvoiced(line))
        for line in lines
        if line.text
    )


def write_webvtt_spans(spans: Iterable[LabelledSpan]) -> bytes:
    return _written(
        (span, _escaped(f"{label_row(span)}\n{guarded(span.text)}".rstrip("\n"))) for span in spans
    )


def _plain(row: str) -> str:
    bare = _TAG.sub("", _STAMP.sub("", row))
    return normalise(_ESCAPE.sub(lambda escape: html.unescape(escape[0]), bare))


def _said(cue: SubtitleCue) -> Iterator[TranscriptLine]:
    """A line for each voice in the cue."""
    parts = ["", *_VOICE.split(" ".join(cue.rows))]
    for voice, marked in zip(parts[::2], parts[1::2], strict=True):
        if marked:
            text = _plain(marked)
            yield TranscriptLine(
                cue.start, cue.end, text, _plain(voice) or None, words=_words(marked, text, cue)
            )


def _words(marked: str, text: str, cue: SubtitleCue) -> tuple[Word, ...]:
    """Words between two times share them."""
    parts = _STAMP.split(marked)
    if len(parts) == 1:
        return ()
    times = [cue.start, *(_time(each, cue) for each in parts[1::2]), cue.end]
    spoken: list[tuple[str, Times | None]] = []
    for piece, start, end in zip(map(_plain, parts[::2]), times, times[1:], strict=False):
        words = evenly_timed_words(piece, start, max(start, end))
        spoken += [(piece[word.offset : word.stop], (word.start, word.end)) for word in words]
    return placed_words(spoken, text, (cue.start, cue.end))


def _time(typed: str, cue: SubtitleCue) -> float:
    seconds = parse_seconds(typed)
    if seconds is None:
        raise InputError(f"{cue.place}: “<{typed}>” in this cue is not a time. Write it like <00:01:23.500>.")
    return min(max(seconds, cue.start), cue.end)


def _unvoiced(line: TranscriptLine) -> str:
    return guarded(line.text).removesuffix(line.text) + _with_times(line)


def _with_times(line: TranscriptLine) -> str:
    """The standard wants times that rise, and that lie within the cue."""
    marks = []
    for word, following in zip(line.words, [*line.words[1:], None], strict=False):
        stop = len(line.text[: following.offset if following else None].rstrip())
        joined = following and milliseconds(following.start) <= milliseconds(word.end)
        marks += [(word.offset, word.start)] if joined else [(word.offset, word.start), (stop, word.end)]
    pieces, done, latest = [], 0, milliseconds(line.start)
    for offset, seconds in marks:
        if latest < milliseconds(seconds) < milliseconds(line.end):
            pieces += [_escaped(line.text[done:offset]), f"<{stamp(seconds)}>"]
            done, latest = offset, milliseconds(seconds)
    return "".join(pieces) + _escaped(line.text[done:])


def _written(cues: Iterable[tuple[TranscriptLine | LabelledSpan, str]]) -> bytes:
    blocks = (f"\n{stamp(cue.start)} --> {stamp(cue.end)}\n{text}\n" for cue, text in cues)
    return f"WEBVTT\n{''.join(blocks)}".encode()
