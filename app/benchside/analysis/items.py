"""Items as plain values, whether they come from the database or from a file."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from benchside.core.times import Period

STAGE1, STAGE2, STAGE3, INTERVIEW = STAGES = ("stage1", "stage2", "stage3", "interview")
TIMED_STAGES = (STAGE2, STAGE3)
STAGE_TITLES = {STAGE1: "Why", STAGE2: "Prepared when", STAGE3: "Inferred when", INTERVIEW: "Interview"}
STAGE_MEANINGS = {
    STAGE1: "From a short clip: why someone acts, or what they expect or conclude.",
    STAGE2: "At a given moment: when they prepared for it.",
    STAGE3: "From the whole video: when they drew an inference.",
    INTERVIEW: "From the whole video: why they acted, as they explained afterwards.",
}
CHOICE_TASK = "choice"  # the task of Benchside's own items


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
    checks: frozenset[str] | None = None  # the checks that apply; None means the method's checks
    contrast_set: str | None = None

    @cached_property
    def periods(self) -> tuple[Period, ...]:
        """The options as times, or nothing unless all of them are."""
        periods = tuple(filter(None, map(Period.parse, self.options)))
        return periods if len(periods) == len(self.options) else ()


@dataclass(frozen=True)
class RecordingFacts:
    """What is known of a recording. Entries and lines are sorted."""

    duration: float | None = None
    intro: float = 0
    entries: Sequence[Period] = ()  # the timeline's actions
    lines: Sequence[Period] = ()
    option_seconds: int = 30
    gap_seconds: int = 100
    excluded: Sequence[Period] = ()  # no entry or line overlaps these

    def coincides(self, period: Period) -> bool:
        """Whether the period matches a timeline entry or a transcript line, to the second."""
        for known in (self.entries, self.lines):
            first, last = (bisect_left(known, (period.start + offset,)) for offset in (-1, 1))
            if any(abs(each.end - period.end) < 1 for each in known[first:last]):
                return True
        return False


def plain_title(group: str) -> str:
    """An audit's “stage1, contrast” is “Why, contrast”."""
    stage, comma, kind = group.partition(",")
    return STAGE_TITLES.get(stage, stage) + comma + kind


def title_with_id(group: str) -> str:
    """“Why (stage1)”, for a reader who also meets the stage in files and flags."""
    title, stage = plain_title(group), group.partition(",")[0]
    return title if title.lower() == group.lower() else f"{title} ({stage})"


def sorted_groups(groups: set[str]) -> list[str]:
    """Sort the method's stages first, in their own order, and then other groups by name."""
    return [*(stage for stage in STAGES if stage in groups), *sorted(groups.difference(STAGES))]
