"""Replacing a recording's scenes or clip states, and sparing those that a person has edited."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import TypeVar

from sqlmodel import Session

from benchside.core.errors import InputError
from benchside.db.tables import TimedRow
from benchside.formats.clip_states import StateRow
from benchside.formats.scenes import SceneRow
from benchside.formats.timeline import Entry

Stored = TypeVar("Stored", bound=TimedRow)
Drafted = TypeVar("Drafted", SceneRow, StateRow, Entry)

IMPORTED = "import"
MIN_PART_SECONDS = 1.0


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
    for each in old:
        db.delete(each)
    db.add_all(new)
    return True


def cut_around(row: Drafted, kept_rows: Sequence[TimedRow]) -> list[Drafted]:
    """What is left of `row` outside `kept_rows`, which are sorted by start."""
    overlapping = [each for each in kept_rows if each.start < row.end and row.start < each.end]
    if not overlapping:
        return [row]
    parts, start = [], row.start
    for kept in overlapping:
        parts.append(replace(row, start=start, end=kept.start))
        start = max(start, kept.end)
    parts.append(replace(row, start=start))
    return [part for part in parts if part.end - part.start >= MIN_PART_SECONDS]


def _content(row: TimedRow) -> tuple[float, float, list[tuple[str, str]]]:
    texts = row.model_dump(exclude=set(TimedRow.model_fields))
    return row.start, row.end, sorted(texts.items())
