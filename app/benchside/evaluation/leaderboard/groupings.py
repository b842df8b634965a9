"""The ways to make a board's columns besides by stage. Each is a function from an item to column names."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from sqlmodel import Session

from benchside.db.tables import Recording
from benchside.projects import labels
from benchside.recordings import fields
from benchside.recordings import service as recordings
from benchside.releases.public import neutral_name

LABEL, RECORDING = "label", "recording"
FIELD = "field:"  # followed by the name of a recording's field
UNGROUPED = "(none)"


class GroupedItem(NamedTuple):
    recording: Recording
    labels: tuple[str, ...]


Grouping = Callable[[GroupedItem], Iterable[str]]

# A column's name goes into exports, so a recording has its neutral one.
GROUPINGS: dict[str, Grouping] = {
    LABEL: lambda item: item.labels,
    RECORDING: lambda item: [neutral_name(item.recording)],
}


def checked(name: str) -> str:
    """An empty name stands for the stages."""
    if name and not named(name):
        raise ValueError(f"columns can be by {', '.join(GROUPINGS)} or {FIELD}NAME")
    return name


def named(name: str) -> Grouping | None:
    if name.startswith(FIELD):
        return lambda item: [item.recording.fields.get(name.removeprefix(FIELD), "")]
    return GROUPINGS.get(name)


def offered(its_recordings: Iterable[Recording]) -> dict[str, str]:
    """Map each grouping's name to what it groups by."""
    return {name: name for name in GROUPINGS} | {FIELD + name: name for name in fields.in_use(its_recordings)}


def column_names(
    db: Session,
    project_id: str,
    grouping: Grouping,
    recording_ids: Iterable[str],
    categories: Iterable[str | Sequence[str]],
) -> list[frozenset[str]]:
    """Name each item's columns, of which it has at least one."""
    by_id = {each.id: each for each in recordings.of_project(db, project_id)}
    current = labels.current_names(db, project_id)

    @cache
    def names(recording_id: str, stored: tuple[str, ...]) -> frozenset[str]:
        item = GroupedItem(by_id[recording_id], tuple(labels.with_current_names(list(stored), current)))
        return frozenset(filter(None, grouping(item))) or frozenset([UNGROUPED])

    return [
        names(recording_id, (category,) if isinstance(category, str) else tuple(category or ()))
        for recording_id, category in zip(recording_ids, categories, strict=True)
    ]
