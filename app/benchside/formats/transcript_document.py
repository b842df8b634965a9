"""The contents of a transcript or label file, in any format: lines, labelled spans, or both."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from math import frexp

from benchside.core.grouping import grouped
from benchside.formats.labels import LabelledSpan, derived_span_id
from benchside.formats.lines import TranscriptLine, evenly_timed_words


@dataclass(frozen=True)
class TranscriptDocument:
    """`form` is the format's name, as shown to the user. `notes` say what was assumed or skipped."""

    format_name: str
    lines: list[TranscriptLine] = field(default_factory=list)
    spans: list[LabelledSpan] | None = None
    notes: list[str] = field(default_factory=list)
    files: tuple[str, str] = ("", "")  # the video and the transcript that a label file names


def new_span(start: float, end: float, labels: tuple[str, ...], text: str) -> LabelledSpan:
    return LabelledSpan(derived_span_id(start, end, labels, text), start, end, labels, text, ())


def unique_spans(spans: Iterable[LabelledSpan]) -> list[LabelledSpan]:
    """Sort spans by time, keeping only the last of those that share an id."""
    return sorted({span.id: span for span in spans}.values(), key=lambda span: (span.start, span.end))


class LineIndex:
    """Finds what is said between two times. The lines must be sorted by their start."""

    def __init__(self, lines: Sequence[TranscriptLine]) -> None:
        self._lines = lines
        # Lines of like length are searched together, so that one long line does not slow every search.
        groups = grouped(range(len(lines)), lambda n: frexp(lines[n].end - lines[n].start)[1] // 4)
        self._groups = [
            (group, [lines[n].start for n in group], list(accumulate((lines[n].end for n in group), max)))
            for group in groups.values()
        ]

    def lines(self, start: float, end: float) -> list[TranscriptLine]:
        candidates: list[int] = []
        for group, starts, latest_ends in self._groups:
            candidates += group[bisect_right(latest_ends, start) : bisect_left(starts, end)]
        return [self._lines[n] for n in sorted(candidates) if self._lines[n].end > start]

    def words(self, start: float, end: float) -> str:
        """Return the text of the words whose midpoint lies between the two times."""
        parts = []
        for line in self.lines(start, end):
            words = line.words or evenly_timed_words(line.text, line.start, line.end)
            if inside := [word for word in words if start <= (word.start + word.end) / 2 <= end]:
                parts.append(line.text[inside[0].offset : inside[-1].stop])
        return " ".join(parts)

    def with_line_ids(self, span: LabelledSpan) -> LabelledSpan:
        lines = self.lines(span.start, span.end) if span.text else []
        return replace(span, line_ids=tuple(str(line.source_id) for line in lines))
