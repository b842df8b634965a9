"""A transcript's lines and their words, whatever file they came from."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from operator import add
from typing import Any, NamedTuple

_SECONDS_PER_WORD = 0.4

Times = tuple[float, float]
SpokenWord = tuple[str, Times | None]


class Word(NamedTuple):
    """`offset` and `stop` slice the word from its line's text. `start` and `end` are in seconds."""

    offset: int
    stop: int
    start: float
    end: float


@dataclass(frozen=True, slots=True)
class TranscriptLine:
    """`words` is empty when the source has no word times. `source_id` is what label files call the line."""

    start: float
    end: float
    text: str
    speaker: str | None = None
    speaker_label: str | None = None
    words: tuple[Word, ...] = ()
    source_id: str | None = None
    extra: dict[str, Any] = field(default_factory=dict)

    @property
    def who(self) -> str | None:
        """This is the name to write in formats that have room for only one."""
        return self.speaker_label or self.speaker


def locate_words(spoken: Sequence[SpokenWord], text: str, bounds: Times) -> tuple[Word, ...]:
    """Find each timed word in `text`. Return none if the text was edited after its words were timed."""
    offsets, times = _word_offsets([word for word, _ in spoken], text), [time for _, time in spoken]
    if not offsets or not any(times):
        return ()
    return tuple(map(Word._make, map(add, offsets, _fill_missing_times(times, *bounds))))


def evenly_timed_words(text: str, start: float, end: float) -> list[Word]:
    """Estimate word times for a line that has none, as if every character took equally long."""
    pace = (end - start) / max(len(text), 1)
    offsets = (match.span() for match in re.finditer(r"\S+", text))
    return [Word(a, b, round(start + a * pace, 3), round(start + b * pace, 3)) for a, b in offsets]


def guess_ends(lines: Sequence[tuple[float, str]]) -> list[float]:
    """A line lasts until the next begins, and the last for as long as its words take to say."""
    next_start = dict(pairwise(sorted({start for start, _ in lines})))
    return [next_start.get(start) or spoken_end(start, text) for start, text in lines]


def spoken_end(start: float, text: str) -> float:
    return round(start + _SECONDS_PER_WORD * len(text.split()), 3)


def backward_note(places: Sequence[str]) -> list[str]:
    """Speech recognisers write lines that end before they start. Their words are worth keeping."""
    return speech_note(places, "ends before it starts", "Its end is set to its start.")


def speech_note(places: Sequence[str], fault: str, outcome: str) -> list[str]:
    """Return one note for all the places that have a fault, or none if there are none."""
    if not places:
        return []
    others = f", as do {len(places) - 1:,} more" if len(places) > 1 else ""
    return [f"The speech at {places[0].rpartition(', ')[2]} {fault}{others}. {outcome}"]


def sort_by_start(lines: Iterable[TranscriptLine]) -> list[TranscriptLine]:
    return sorted(lines, key=lambda line: line.start)


def sort_and_number(lines: Iterable[TranscriptLine]) -> list[TranscriptLine]:
    """Sort lines by their start, and give them the ids that they would have in a JSON transcript."""
    return [
        TranscriptLine(line.start, line.end, line.text, line.speaker, line.speaker_label, line.words, str(n))
        for n, line in enumerate(sort_by_start(lines))
    ]


def _word_offsets(words: list[str], text: str) -> list[tuple[int, int]]:
    """Return each word's offsets, or none unless the words make up the whole text but for punctuation."""
    offsets, stop = [], 0
    for word in words:
        offset = text.find(word, stop)
        if offset < 0 or _has_words(text[stop:offset]):
            return []
        stop = offset + len(word)
        offsets.append((offset, stop))
    return [] if _has_words(text[stop:]) else offsets


def _has_words(text: str) -> bool:
    return text != " " and any(map(str.isalnum, text))


def _fill_missing_times(times: list[Times | None], start: float, end: float) -> list[Times]:
    """WhisperX leaves numerals untimed. Such words share the gap between their timed neighbours."""
    if len(filled := [time for time in times if time]) == len(times):
        return filled
    filled = []
    for time, run in groupby(times):
        count = len(list(run))
        if time:
            filled += [time] * count
            continue
        following = times[len(filled) + count] if len(filled) + count < len(times) else None
        gap_start = filled[-1][1] if filled else start
        step = max(0, (following[0] if following else end) - gap_start) / count
        filled += pairwise(round(gap_start + step * index, 3) for index in range(count + 1))
    return filled
