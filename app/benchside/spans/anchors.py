"""Tying spans to a transcript's text. Lines read as one text, joined by single spaces."""

import re
from bisect import bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate

from benchside.errors import InputError
from benchside.transcripts.models import Line
from benchside.transcripts.service import words_of

CONTEXT_LENGTH = 32
SEARCH_SECONDS = 10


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


class Passage:
    """Consecutive lines, addressed by one running offset."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        self.text = " ".join(line.text for line in lines)
        self._starts = list(accumulate((len(line.text) + 1 for line in lines), initial=0))

    def offset(self, line: Line, offset: int) -> int:
        if not 0 <= offset <= len(line.text):
            raise InputError("The span reaches outside its line.")
        return self._starts[line.position - self.lines[0].position] + offset

    def anchor(self, begin: int, stop: int) -> Anchor:
        quote = self.text[begin:stop]
        if not quote or quote != quote.strip():
            raise InputError("A span must begin and end on a word.")
        first, start_offset = self._locate(begin)
        last, end_offset = self._locate(stop)
        start = next((word.start for word in words_of(first) if word.stop > start_offset), first.end)
        end = next((word.end for word in reversed(words_of(last)) if word.offset < end_offset), last.start)
        return Anchor(
            first.id,
            start_offset,
            last.id,
            end_offset,
            quote,
            prefix=self.text[max(0, begin - CONTEXT_LENGTH) : begin],
            suffix=self.text[stop : stop + CONTEXT_LENGTH],
            start=start,
            end=max(start, end),
        )

    def find(self, quote: str, start: float, end: float, source_ids: Collection[str] = ()) -> Anchor | None:
        """Where `quote` is said nearest to `start`, among the lines named or those around that time."""
        near = [
            line
            for line in self.lines
            if line.source_id in source_ids
            or (line.end > start - SEARCH_SECONDS and line.start < end + SEARCH_SECONDS)
        ]
        if not near or not quote:
            return None
        bounds = self.offset(near[0], 0), self.offset(near[-1], len(near[-1].text))
        matches = re.compile(re.escape(quote), re.IGNORECASE).finditer(self.text, *bounds)
        anchors = [self.anchor(*match.span()) for match in matches]
        return min(anchors, key=lambda anchor: abs(anchor.start - start), default=None)

    def _locate(self, offset: int) -> tuple[Line, int]:
        index = bisect_right(self._starts, offset) - 1
        return self.lines[index], offset - self._starts[index]
