"""The rules by which a recording's excluded stretches take words and descriptions out of what is shared."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Protocol, TypeVar

from benchside.core.times import Period, first_overlap
from benchside.formats.labels import LabelledSpan
from benchside.formats.lines import TranscriptLine, Word


class Timed(Protocol):
    @property
    def start(self) -> float: ...

    @property
    def end(self) -> float: ...


class TimedWithText(Timed, Protocol):
    @property
    def text(self) -> str: ...


Row = TypeVar("Row", bound=Timed)
Entry = TypeVar("Entry", bound=TimedWithText)
_Run = tuple[int, int, list[Word]]  # some words, after the bounds of their slice of the line's text


@dataclass(frozen=True)
class Withheld:
    """Each list is sorted and merged, and covers the one before it."""

    periods: Sequence[Period] = ()
    speech: Sequence[Period] = ()  # with the whole of each line that reaches in and has no word times
    quoted: Sequence[Period] = ()  # with the whole of every line and span that reaches in

    def __bool__(self) -> bool:
        return bool(self.periods)

    def rows(self, rows: Iterable[Row]) -> list[Row]:
        """The scenes, clip states or silent actions that may be shared."""
        return [row for row in rows if not first_overlap(self.periods, row.start, row.end)]

    def spans(self, spans: Iterable[Row]) -> list[Row]:
        return [span for span in spans if not first_overlap(self.speech, span.start, span.end)]

    def entries(self, entries: Iterable[Entry]) -> list[Entry]:
        """A drafted entry quotes lines and spans whole, even those that run on past its own end."""
        return [
            each
            for each in entries
            if not first_overlap(self.quoted if "“" in each.text else self.periods, each.start, each.end)
        ]

    def lines(self, lines: Iterable[TranscriptLine]) -> list[TranscriptLine]:
        return [kept for line in lines if (kept := self.line(line))]

    def line(self, line: TranscriptLine) -> TranscriptLine | None:
        """A line loses the words inside a stretch. If its words have no measured times, it goes whole."""
        if not self._touches(line):
            return line
        return _joined(line, runs) if (runs := self._runs(line, inside=False)) else None

    def parts_within(self, line: TranscriptLine) -> list[TranscriptLine]:
        """What `line` loses, as a line for each unbroken run of words."""
        if self.line(line) is None:
            return [line]
        return [_joined(line, [run]) for run in self._runs(line, inside=True)]

    def text(self, line: TranscriptLine, offset: int = 0, stop: int | None = None) -> str:
        """What may be shared of `line.text[offset:stop]`."""
        if not self._touches(line):
            return line.text[offset:stop]
        stop = len(line.text) if stop is None else stop
        runs = self._runs(line, inside=False)
        return "".join(line.text[max(a, offset) : min(b, stop)] for a, b, _ in runs)

    def renumbering(self, lines: Sequence[TranscriptLine]) -> dict[str, str]:
        """Files name a line by its position. Map each kept line's position to its new one."""
        kept = (old for old, line in enumerate(lines) if self.line(line))
        return {str(old): str(new) for new, old in enumerate(kept)}

    def labelled(self, spans: Iterable[LabelledSpan], lines: Sequence[TranscriptLine]) -> list[LabelledSpan]:
        """The spans that may be shared, naming their lines as the shared transcript does."""
        ids = self.renumbering(lines)
        return [
            replace(span, line_ids=tuple(ids[each] for each in span.line_ids))
            for span in self.spans(spans)
            if all(each in ids for each in span.line_ids)
        ]

    def _touches(self, line: TranscriptLine) -> bool:
        parts: Sequence[Timed] = line.words or [line]
        return bool(self) and any(first_overlap(self.periods, each.start, each.end) for each in parts)

    def _runs(self, line: TranscriptLine, *, inside: bool) -> list[_Run]:
        """Each unbroken run of words inside the stretches, or outside them."""
        bounds, runs, at = [0, *(word.offset for word in line.words[1:]), len(line.text)], [], 0
        for side, group in groupby(line.words, lambda w: bool(first_overlap(self.periods, w.start, w.end))):
            run = list(group)
            if side == inside:
                runs.append((bounds[at], bounds[at + len(run)], run))
            at += len(run)
        return runs


def _joined(line: TranscriptLine, runs: Sequence[_Run]) -> TranscriptLine:
    text, words = "", []
    for offset, stop, run in runs:
        shift = len(text) - offset
        words += [word._replace(offset=word.offset + shift, stop=word.stop + shift) for word in run]
        text += line.text[offset:stop]
    # Unknown keys may hold the words in another form, as Whisper's tokens do.
    start, end = words[0].start, max(word.end for word in words)
    return replace(line, start=start, end=end, text=text.rstrip(), words=tuple(words), extra={})
