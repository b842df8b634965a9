"""Marks replies as Benchside does. One that names no option, or is absent, counts as not correct."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import prod
from statistics import fmean
from string import ascii_uppercase
from typing import Any

from benchside.analysis.answers import read_answer

Row = Mapping[str, Any]  # with at least `stage`, `options` and `contrast_set`
Marked = tuple[Row, float]  # a row, and the share of its replies that were correct


def letter_in(reply: str | None, row: Row) -> str | None:
    return read_answer(reply, dict(zip(ascii_uppercase, row["options"], strict=False)))


def accuracies(marked: Sequence[Marked]) -> dict[str, float]:
    """Shares from 0 to 1: overall, by stage, and by whole contrast set if there is one."""
    return {name: fmean(marks) for name, marks in grouped_marks(marked).items()}


def grouped_marks(marked: Sequence[Marked]) -> dict[str, list[float]]:
    groups = {"accuracy": [mark for _, mark in marked]}
    for stage in sorted({row["stage"] for row, _ in marked}):
        groups[stage] = [mark for row, mark in marked if row["stage"] == stage]
    groups["whole_sets"] = _whole_sets(marked)
    return {name: marks for name, marks in groups.items() if marks}


def _whole_sets(marked: Iterable[Marked]) -> list[float]:
    """A set has an item for each option, and is correct if all are. One asked only in part is left out."""
    sets = defaultdict(list)
    for row, mark in marked:
        if row["contrast_set"]:
            sets[row["contrast_set"], len(row["options"])].append(mark)
    return [prod(marks) for (_, size), marks in sets.items() if len(marks) == size]
