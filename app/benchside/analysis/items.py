"""Items as plain values, whether they come from the database or from a file."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

STAGE1, STAGE2, STAGE3, INTERVIEW = STAGES = ("stage1", "stage2", "stage3", "interview")
TIMED_STAGES = (STAGE2, STAGE3)
CHOICE = "choice"  # the task of the items that are made here

_SECONDS = r"\s*(\d{1,9}(?:\.\d{1,9})?)\s*s?\s*"
_PERIOD = re.compile(rf"{_SECONDS}[-–—]{_SECONDS}(?<=s)\s*", re.IGNORECASE)


class Period(NamedTuple):
    start: float
    end: float

    @classmethod
    def parse(cls, text: str | None) -> "Period | None":
        """Read `140s-212s`."""
        match = _PERIOD.fullmatch(text or "")
        return cls(float(match[1]), float(match[2])) if match else None

    @property
    def width(self) -> float:
        return self.end - self.start

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2

    def in_whole_seconds(self) -> "Period":
        """At least one second wide."""
        return Period(round(self.start), max(round(self.end), round(self.start) + 1))

    def distance(self, other: "Period") -> float:
        """The time between the two; where they overlap, minus how long for."""
        return max(self.start, other.start) - min(self.end, other.end)

    def __str__(self) -> str:
        return f"{self.start:.0f}s-{self.end:.0f}s"


@dataclass(frozen=True)
class Question:
    """`options` begins with the answer. `id` tells items apart where their keys repeat across recordings."""

    id: str
    key: str
    group: str
    recording: str
    text: str
    options: tuple[str, ...]
    current_point: Period | None = None
    quote: str = ""
    caveat: str = ""
    checks: frozenset[str] | None = None  # those that apply, if not the method's

    @cached_property
    def periods(self) -> tuple[Period, ...]:
        """The options as times, or nothing unless all of them are."""
        periods = tuple(filter(None, map(Period.parse, self.options)))
        return periods if len(periods) == len(self.options) else ()


@dataclass(frozen=True)
class Ground:
    """What is known of a recording. Entries and lines are sorted."""

    duration: float | None = None
    intro: float = 0
    entries: Sequence[Period] = ()  # the timeline's actions
    lines: Sequence[Period] = ()
    option_seconds: int = 30
    gap_seconds: int = 100

    def coincides(self, period: Period) -> bool:
        """Whether it is a timeline entry or a transcript line, to the second."""
        for known in (self.entries, self.lines):
            first, last = (bisect_left(known, (period.start + reach,)) for reach in (-1, 1))
            if any(abs(each.end - period.end) < 1 for each in known[first:last]):
                return True
        return False


def in_order(groups: set[str]) -> list[str]:
    """The method's stages first, in their own order."""
    return [*(stage for stage in STAGES if stage in groups), *sorted(groups.difference(STAGES))]
