"""Tying spans to a transcript's text. Lines read as one text, joined by single spaces."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from benchside.annotation.spans.alignment import Alignment, similarity
from benchside.core.errors import InputError
from benchside.db.tables import Line
from benchside.formats.transcript import Word

CONTEXT_LENGTH = 32
SEARCH_SECONDS = 10
MIN_SIMILARITY = 0.6
LONGEST_COMPARED = 5000  # characters; comparing takes quadratic time


@dataclass(frozen=True)
class Anchor:
    start_line_id: str
    start_offset: int
    end_line_id: str
    end_offset: int
    quote: str
    prefix: str
    suffix: str
    start: float
    end: float


class TranscriptText:
    """Consecutive lines, addressed by one running offset."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        self.text = " ".join(line.text for line in lines)
        self._starts = list(accumulate((len(line.text) + 1 for line in lines), initial=0))
        self._indexes = {line.id: index for index, line in enumerate(lines)}

    def offset(self, line_id: str, offset: int) -> int:
        index = self._indexes[line_id]
        if not 0 <= offset <= len(self.lines[index].text):
            raise InputError("The span reaches outside its line.")
        return self._starts[index] + offset

    def anchor(self, begin: int, stop: int) -> Anchor:
        quote = self.text[begin:stop]
        if not quote or quote != quote.strip():
            raise InputError("A span must begin and end on a word.")
        first, start_offset = self._locate(begin)
        last, end_offset = self._locate(stop)
        start, end = _times(first, start_offset)[0], _times(last, end_offset - 1)[1]
        prefix, suffix = self._around(begin, stop)
        return Anchor(
            first.id, start_offset, last.id, end_offset, quote, prefix, suffix, start, max(start, end)
        )

    def find(
        self,
        quote: str,
        start: float,
        end: float,
        context: tuple[str, str] = ("", ""),
        source_ids: Collection[str] = (),
    ) -> Anchor | None:
        """Where `quote`, or something much like it, is said around that time or in the lines named."""
        first = bisect_right(self._latest_ends, start - SEARCH_SECONDS)
        stop = bisect_left(self.lines, end + SEARCH_SECONDS, key=lambda line: line.start)
        named = [self._sources[each] for each in source_ids if each in self._sources]
        near = [*named, *((first, stop - 1) if first < stop else ())]
        if not near or not quote:
            return None
        bounds = self._starts[min(near)], self._starts[max(near) + 1] - 1
        matches = re.compile(re.escape(quote), re.IGNORECASE).finditer(self.text, *bounds)
        places = [match.span() for match in matches] + self._resembling(quote, context, *bounds)

        def doubt(anchor: Anchor) -> float:
            """In seconds. Other words either side count as a few, and other words within as more."""
            around = similarity("".join(context), anchor.prefix + anchor.suffix) if any(context) else 1
            within = 1 if anchor.quote == quote else similarity(quote, anchor.quote)
            return abs(anchor.start - start) + SEARCH_SECONDS * (2 - around - within)

        anchors = [self.anchor(*place) for place in dict.fromkeys(places)]
        return min(anchors, key=doubt) if len(anchors) > 1 else next(iter(anchors), None)

    def _resembling(
        self, quote: str, context: tuple[str, str], begin: int, stop: int
    ) -> list[tuple[int, int]]:
        (prefix, suffix), window = context, self.text[begin:stop]
        if len(quote) > LONGEST_COMPARED or prefix + quote + suffix in window:
            return []
        alignment = Alignment(prefix + quote + suffix, window, excerpt=True)
        place = alignment.carry(len(prefix), len(prefix) + len(quote))
        if place and similarity(quote, window[slice(*place)]) >= MIN_SIMILARITY:
            return [(begin + place[0], begin + place[1])]
        return []

    @cached_property
    def _latest_ends(self) -> list[float]:
        return list(accumulate((line.end for line in self.lines), max))

    @cached_property
    def _sources(self) -> dict[str | None, int]:
        return {line.source_id: index for index, line in enumerate(self.lines)}

    def _around(self, begin: int, stop: int) -> tuple[str, str]:
        return self.text[max(0, begin - CONTEXT_LENGTH) : begin], self.text[stop : stop + CONTEXT_LENGTH]

    def _locate(self, offset: int) -> tuple[Line, int]:
        index = bisect_right(self._starts, offset) - 1
        return self.lines[index], offset - self._starts[index]


def _times(line: Line, offset: int) -> tuple[float, float]:
    """When the character at `offset` is spoken: with its word, or at its share of the line's time."""
    if not line.words:
        pace = (line.end - line.start) / max(len(line.text), 1)
        return round(line.start + offset * pace, 3), round(line.start + (offset + 1) * pace, 3)
    word = Word(*line.words[max(bisect_right(line.words, offset, key=lambda word: word[0]) - 1, 0)])
    return word.start, word.end
