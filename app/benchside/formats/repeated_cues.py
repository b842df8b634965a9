"""Subtitles that show the same words in several cues: rolling captions, and word-by-word highlighting."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from benchside.formats.cues import SubtitleCue
from benchside.formats.lines import SpokenWord

_FLASH_SECONDS = 0.05  # In rolling captions, a cue shorter than this only repeats the last row.
# Whisper and WhisperX underline the word that is being said. stable-ts and others colour it.
_HIGHLIGHT = re.compile(r"<(u|b|font)(?: [^<>]{0,200})?>([^<>]{1,200})</\1>", re.IGNORECASE)


class _Highlight(NamedTuple):
    offset: int
    word: str
    cue: SubtitleCue


def is_rolling(cues: list[SubtitleCue], strip_markup: Callable[[str], str]) -> bool:
    """Tell whether most two-row cues repeat the previous row, as YouTube's automatic captions do."""
    pairs = [
        (before, cue)
        for before, cue in pairwise(cue for cue in cues if cue.rows)
        if len(cue.rows) > 1 or 0 < cue.end - cue.start < _FLASH_SECONDS
    ]
    repeating = [cue for before, cue in pairs if strip_markup(cue.rows[0]) == strip_markup(before.rows[-1])]
    return 2 * len(repeating) > len(pairs) and any(len(cue.rows) > 1 for cue in repeating)


def unroll(cues: list[SubtitleCue], strip_markup: Callable[[str], str]) -> Iterator[SubtitleCue]:
    """Drop the repeated rows. Words really said twice come as a second row, or in a cue that lasts."""
    last = ""
    for cue in (cue for cue in cues if cue.rows):
        may_repeat = len(cue.rows) > 1 or cue.end - cue.start < _FLASH_SECONDS
        yield replace(cue, rows=cue.rows[1:]) if may_repeat and strip_markup(cue.rows[0]) == last else cue
        last = strip_markup(cue.rows[-1])


def merge_highlights(cues: list[SubtitleCue], strip_markup: Callable[[str], str]) -> list[SubtitleCue]:
    """Join the cues that show one line while a highlight moves through it, and time its words by them."""
    if not any(_HIGHLIGHT.search(row) for cue in cues for row in cue.rows):
        return cues
    runs = [
        (text, *run)
        for text, same in groupby(cues, lambda cue: strip_markup(" ".join(cue.rows)))
        for run in _runs(list(same), text, strip_markup)
    ]
    if not any(len(highlights) > 1 for _, _, highlights in runs):
        return cues
    merged = []
    for text, run, highlights in runs:
        start, end = min(cue.start for cue in run), max(cue.end for cue in run)
        words = tuple(_timed_words(text, highlights))
        merged += [replace(run[0], start=start, end=end, words=words)] if highlights else run
    return merged


def _runs(
    same: list[SubtitleCue], text: str, strip_markup: Callable[[str], str]
) -> Iterator[tuple[list[SubtitleCue], list[_Highlight]]]:
    """Where the highlight does not move on, the line is said again. A pause is a cue with no highlight."""
    first = stop = 0
    highlights: list[_Highlight] = []
    for index, cue in enumerate(same):
        if not (highlight := _find_highlight(cue, text, strip_markup)):
            continue
        if highlights and highlight.offset <= highlights[-1].offset:
            yield same[first:stop], highlights
            first, highlights = stop, []
        highlights.append(highlight)
        stop = index + 1
    yield same[first:], highlights


def _find_highlight(cue: SubtitleCue, text: str, strip_markup: Callable[[str], str]) -> _Highlight | None:
    marked = " ".join(cue.rows)
    if not (match := _HIGHLIGHT.search(marked)) or not (word := strip_markup(match[2])):
        return None
    return _Highlight(text.find(word, len(strip_markup(marked[: match.start()]))), word, cue)


def _timed_words(text: str, highlights: list[_Highlight]) -> Iterator[SpokenWord]:
    def untimed(between: str) -> list[SpokenWord]:
        return [(word, None) for word in between.split() if any(map(str.isalnum, word))]

    stop = 0
    for offset, word, cue in highlights:
        yield from untimed(text[stop:offset])
        yield word, (cue.start, max(cue.start, cue.end))
        stop = offset + len(word)
    yield from untimed(text[stop:])
