"""Replacing a recording's scenes, clip states or entries, and sparing those that a person has edited."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Protocol, TypeVar

from sqlmodel import Session

from benchside.core.errors import InputError
from benchside.db.tables import TimedRow
from benchside.formats.clip_states import StateRow
from benchside.formats.scenes import SceneRow
from benchside.formats.timeline import Entry
from benchside.timeline.rows import content_of

Stored = TypeVar("Stored", bound=TimedRow)
Drafted = TypeVar("Drafted", SceneRow, StateRow, Entry)

IMPORTED = "import"
MIN_PART_SECONDS = 1.0


class Period(Protocol):
    @property
    def start(self) -> float: ...

    @property
    def end(self) -> float: ...


def refuse_if_imported(stored: Sequence[TimedRow], made_by: str) -> None:
    """An imported file is somebody's work, which a job that was queued or retried must not undo."""
    if made_by != IMPORTED and any(each.made_by == IMPORTED for each in stored):
        raise InputError("This step's result has been imported meanwhile, and was left as it is.")


def replace_unedited(
    db: Session, stored: Sequence[Stored], rows: Sequence[Drafted], make_row: Callable[..., Stored]
) -> bool:
    """Put `rows` in place of `stored`, and say whether that changed any times or words."""
    edited = [each for each in stored if each.edited_by_id]
    old = sorted((each for each in stored if not each.edited_by_id), key=_content)
    new = sorted((make_row(**asdict(part)) for row in rows for part in cut_around(row, edited)), key=_content)
    if list(map(_content, old)) == list(map(_content, new)):
        for kept, duplicate in zip(old, new, strict=True):
            kept.extra = kept.extra | duplicate.extra
        return False
    swap_rows(db, old, new)
    return True


def swap_rows(db: Session, old: Sequence[Stored], new: Sequence[Stored]) -> None:
    """A row whose times and words are the same keeps its id, so that an open editor does not lose it."""
    unused = {content_of(row).times_and_words: row.id for row in old}
    for row in new:
        if old_id := unused.pop(content_of(row).times_and_words, None):
            row.id = old_id
            db.merge(row)
        else:
            db.add(row)
    kept = {row.id for row in new}
    for row in old:
        if row.id not in kept:
            db.delete(row)


def cut_around(row: Drafted, kept_rows: Sequence[Period]) -> list[Drafted]:
    return [replace(row, start=start, end=end) for start, end in periods_outside(row, kept_rows)]


def periods_outside(row: Period, kept_rows: Sequence[Period]) -> list[tuple[float, float]]:
    """What is left of `row` outside `kept_rows`, which are sorted by start."""
    overlapping = [each for each in kept_rows if each.start < row.end and row.start < each.end]
    if not overlapping:
        return [(row.start, row.end)]
    parts, start = [], row.start
    for kept in overlapping:
        parts.append((start, kept.start))
        start = max(start, kept.end)
    parts.append((start, row.end))
    return [(start, end) for start, end in parts if end - start >= MIN_PART_SECONDS]


def _content(row: TimedRow) -> tuple[float, float, list[tuple[str, str]]]:
    texts = row.model_dump(exclude=set(TimedRow.model_fields))
    return row.start, row.end, sorted(texts.items())
