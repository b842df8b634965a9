"""Anchors spans to a transcript's text. Lines read as one text, joined by single spaces."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from benchside.annotation.spans.alignment import Alignment, OffsetRange, find_words, similarity, token_bounds
from benchside.core.errors import InputError
from benchside.db.tables import Line
from benchside.formats.transcript import Word

CONTEXT_LENGTH = 32
SEARCH_SECONDS = 10
MIN_SIMILARITY = 0.6
MAX_ALIGNED_LENGTH = 5000  # characters; aligning takes quadratic time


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
        start, end = _times_at(first, start_offset)[0], _times_at(last, end_offset - 1)[1]
        prefix, suffix = text_around(self.text, begin, stop)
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
        if not quote:
            return None
        indexes = [self._source_indexes[each] for each in source_ids if each in self._source_indexes]
        named = [self._bounds(min(indexes), max(indexes) + 1)] if indexes else []
        near, during = self._around(start - SEARCH_SECONDS, end + SEARCH_SECONDS), self._around(start, end)
        windows = [*named, *near]
        exact = re.compile(re.escape(quote), re.IGNORECASE)
        verbatim = [match.span() for window in windows for match in exact.finditer(self.text, *window)]
        ranges = list(verbatim)
        # A window gives only its best inexact match, so the likeliest lines are searched by themselves too.
        confirmed = [window for window in named if _overlaps(window, during)]
        for window in dict.fromkeys([*windows, *(during if not verbatim else ())]):
            same_words, similar = self._inexact(quote, context, *window)
            # Where the time and the named lines agree, other words elsewhere are not the quote.
            similar = [each for each in similar if not confirmed or _overlaps(each, confirmed)]
            ranges += [each for each in same_words + similar if not _overlaps(each, verbatim)]
        anchors = {each: self.anchor(*each) for each in ranges}

        def distance(bounds: OffsetRange) -> float:
            """Seconds from the expected start, plus penalties for differing words and for another line."""
            anchor = anchors[bounds]
            around = similarity("".join(context), anchor.prefix + anchor.suffix) if any(context) else 1
            within = 1 if anchor.quote == quote else similarity(quote, anchor.quote)
            is_elsewhere = bool(confirmed) and not _overlaps(bounds, confirmed + during)
            return abs(anchor.start - start) + SEARCH_SECONDS * (2 - around - within + is_elsewhere / 2)

        return anchors[min(anchors, key=distance)] if len(anchors) > 1 else next(iter(anchors.values()), None)

    def find_verbatim(self, quote: str, start: float, end: float) -> Anchor | None:
        """Where exactly these words are said, in the lines that are spoken during that time."""
        anchors = []
        for begin, stop in self._around(start, end):
            while (begin := self.text.find(quote, begin, stop)) >= 0:
                anchors.append(self.anchor(begin, begin + len(quote)))
                begin += len(quote)
        return min(anchors, key=lambda each: abs(each.start - start), default=None)

    def spoken_between(self, start: float, end: float) -> Anchor | None:
        """The words that are mostly spoken between two times."""
        bounds = [
            (self._starts[index] + begin, self._starts[index] + stop)
            for index in self._lines_during(start, end)
            for begin, stop in _words_between(self.lines[index], start, end)
        ]
        return self.anchor(bounds[0][0], bounds[-1][1]) if bounds else None

    def _lines_during(self, start: float, end: float) -> range:
        return range(bisect_right(self._latest_ends, start), bisect_left(self._line_starts, end))

    def _around(self, start: float, end: float) -> list[OffsetRange]:
        """The stretch of text whose lines are spoken between two times, if there is one."""
        lines = self._lines_during(start, end)
        return [self._bounds(lines.start, lines.stop)] if lines else []

    def _bounds(self, first_line: int, stop_line: int) -> OffsetRange:
        return self._starts[first_line], self._starts[stop_line] - 1

    def _inexact(
        self, quote: str, context: tuple[str, str], begin: int, stop: int
    ) -> tuple[list[OffsetRange], list[OffsetRange]]:
        """Find every place that differs only in punctuation, and the one that is most like the quote."""
        (prefix, suffix), window = context, self.text[begin:stop]
        if len(quote) > MAX_ALIGNED_LENGTH or prefix + quote + suffix in window:
            return [], []
        same_words = [(begin + a, begin + b) for a, b in find_words(quote, window)]
        alignment = Alignment(prefix + quote + suffix, window, excerpt=True)
        match = alignment.map_range(len(prefix), len(prefix) + len(quote))
        if match and similarity(quote, window[slice(*match)]) >= MIN_SIMILARITY:
            return same_words, [(begin + match[0], begin + match[1])]
        return same_words, []

    @cached_property
    def _line_starts(self) -> list[float]:
        return [line.start for line in self.lines]

    @cached_property
    def _latest_ends(self) -> list[float]:
        return list(accumulate((line.end for line in self.lines), max))

    @cached_property
    def _source_indexes(self) -> dict[str | None, int]:
        return {line.source_id: index for index, line in enumerate(self.lines)}

    def _locate(self, offset: int) -> tuple[Line, int]:
        index = bisect_right(self._starts, offset) - 1
        return self.lines[index], offset - self._starts[index]


def text_around(text: str, begin: int, stop: int) -> tuple[str, str]:
    """The prefix and suffix by which a quote is found again."""
    return text[max(0, begin - CONTEXT_LENGTH) : begin], text[stop : stop + CONTEXT_LENGTH]


def _overlaps(bounds: OffsetRange, others: list[OffsetRange]) -> bool:
    return any(begin < bounds[1] and bounds[0] < stop for begin, stop in others)


def _words_between(line: Line, start: float, end: float) -> list[OffsetRange]:
    if words := line.words:
        middles = [(offset, stop, (first + last) / 2) for offset, stop, first, last in words]
    else:
        began, step = line.start, (line.end - line.start) / max(len(line.text), 1)
        middles = [(a, b, began + (a + b) / 2 * step) for a, b in token_bounds(line.text)]
    return [(offset, stop) for offset, stop, middle in middles if start <= middle <= end]


def _times_at(line: Line, offset: int) -> tuple[float, float]:
    """When the character at `offset` is spoken: with its word, or at its share of the line's time."""
    if not line.words:
        step = (line.end - line.start) / max(len(line.text), 1)
        return round(line.start + offset * step, 3), round(line.start + (offset + 1) * step, 3)
    word = Word(*line.words[max(bisect_right(line.words, offset, key=lambda word: word[0]) - 1, 0)])
    return word.start, word.end
