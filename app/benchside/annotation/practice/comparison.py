"""Compares an attempt with the agreed spans, by the labels that each gives to a line."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from benchside.db.tables import Line


class LabelledWords(NamedTuple):
    """Each bound is a line's position and an offset in that line."""

    start: tuple[int, int]
    end: tuple[int, int]
    labels: list[str]


class Verdict(StrEnum):
    SAME = "Same"
    MISSED = "Missed"
    EXTRA = "Extra"
    OTHER = "Other label"


class ComparedLine(NamedTuple):
    """`own` and `agreed` map each label to the words of this line that have it."""

    line: Line
    own: dict[str, list[str]]
    agreed: dict[str, list[str]]

    @property
    def verdict(self) -> Verdict | None:
        """None if neither labelled it."""
        own, agreed = set(self.own), set(self.agreed)
        if own == agreed:
            return Verdict.SAME if own else None
        return Verdict.MISSED if own < agreed else Verdict.EXTRA if own > agreed else Verdict.OTHER


@dataclass(frozen=True)
class Comparison:
    lines: list[ComparedLine]
    counts: Counter[Verdict]

    @property
    def same(self) -> int:
        return self.counts[Verdict.SAME]

    @property
    def labelled(self) -> int:
        """Lines that neither labelled do not count, or labelling nothing would score well."""
        return self.counts.total()

    @property
    def percent(self) -> int:
        """It is rounded down, so that 100 means no difference."""
        return 100 * self.same // self.labelled if self.labelled else 100


def compare(
    lines: Sequence[Line], own: Sequence[LabelledWords], agreed: Sequence[LabelledWords]
) -> Comparison:
    compared = [ComparedLine(line, _labels_of(line, own), _labels_of(line, agreed)) for line in lines]
    return Comparison(compared, Counter(verdict for each in compared if (verdict := each.verdict)))


def _labels_of(line: Line, spans: Sequence[LabelledWords]) -> dict[str, list[str]]:
    position, text = line.position, line.text
    labelled: dict[str, list[str]] = {}
    for (first, begin), (last, stop), labels in sorted(
        each for each in spans if each.start[0] <= position <= each.end[0]
    ):
        words = text[begin if first == position else 0 : stop if last == position else None]
        for label in labels:
            labelled.setdefault(label, []).append(words)
    return labelled
