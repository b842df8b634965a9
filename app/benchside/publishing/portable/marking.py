"""Marks replies as Benchside does. One that names no option, or is absent, counts as not correct."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import prod
from statistics import fmean
from string import ascii_uppercase
from typing import Any

from benchside.analysis.answers import read_answer
from benchside.core.text import normalise

Row = Mapping[str, Any]  # with at least `stage`, `options` and `contrast_set`
Marked = tuple[Row, float]  # a row, and the share of its replies that were correct


def letter_in(reply: str | None, row: Row) -> str | None:
    return read_answer(reply, choices_of(row))


def choices_of(row: Row) -> dict[str, str]:
    return dict(zip(ascii_uppercase, row["options"], strict=False))


def letter_of_text(answer: str | None, choices: Mapping[str, str]) -> str | None:
    """In an {id: answer} file an option's exact text is that option, even if it reads as naming another."""
    text = normalise(answer or "")
    letters = [letter for letter, option in choices.items() if normalise(option) == text]
    return letters[0] if len(letters) == 1 and text not in choices else None


def accuracies(marked: Sequence[Marked]) -> dict[str, float]:
    """Shares from 0 to 1: overall, by stage, and by whole contrast set if there is one."""
    return {name: fmean(marks) for name, marks in grouped_marks(marked).items()}


def grouped_marks(marked: Sequence[Marked]) -> dict[str, list[float]]:
    groups = {"accuracy": [mark for _, mark in marked]}
    for name in group_names([row for row, _ in marked]):
        groups[name] = [mark for row, mark in marked if name in (row["stage"], kind_of(row))]
    groups["whole_sets"] = _whole_sets(marked)
    return {name: marks for name, marks in groups.items() if marks}


def group_names(rows: Sequence[Row]) -> list[str]:
    """Each stage, followed by its contrast items and its written ones if it has both."""
    names = []
    for stage in sorted({row["stage"] for row in rows}):
        kinds = sorted({kind_of(row) for row in rows if row["stage"] == stage})
        names += [stage, *kinds] if len(kinds) > 1 else [stage]
    return names


def kind_of(row: Row) -> str:
    return f"{row['stage']}_{'contrast' if row['contrast_set'] else 'written'}"


def _whole_sets(marked: Iterable[Marked]) -> list[float]:
    """A set has an item for each option, and is correct if all are. One asked only in part is left out."""
    sets = defaultdict(list)
    for row, mark in marked:
        if row["contrast_set"]:
            sets[row["contrast_set"], len(row["options"])].append(mark)
    return [prod(marks) for (_, size), marks in sets.items() if len(marks) == size]
