"""Reads and writes timeline entries, scenes and clip states as the editor's `RowContent`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from sqlmodel import Session, col, select

from benchside.core.errors import InputError
from benchside.core.times import MAX_HOURS
from benchside.core.wording import clock, optional_text, required_text
from benchside.db.tables import ClipState, Recording, Scene, TimedRow, TimelineEntry
from benchside.timeline.merging import Kind, RowContent

MAX_TEXT = 2000
MAX_DETAIL = 10_000
END_TOLERANCE = 1.0  # seconds; a player and a file may disagree a little on where the recording ends


@dataclass(frozen=True)
class RowKind:
    table: type[TimedRow]
    columns: Mapping[str, str]  # for each field of the content that only some kinds have
    noun: str
    one: str
    whole: str


KINDS: dict[Kind, RowKind] = {
    "entry": RowKind(
        TimelineEntry,
        {"text": "text", "subject": "subject", "conflicts": "conflicts"},
        "entry",
        "An entry",
        "the timeline",
    ),
    "scene": RowKind(Scene, {"text": "activity"}, "scene", "A scene", "the scenes"),
    "clip": RowKind(
        ClipState, {"text": "action", "detail": "summary"}, "clip state", "A clip state", "the clip states"
    ),
}
_KIND_OF = {kind.table: name for name, kind in KINDS.items()}


def content_of(row: TimedRow) -> RowContent:
    kind = _KIND_OF[type(row)]
    own = {name: getattr(row, column) for name, column in KINDS[kind].columns.items()}
    shared = row.model_dump(include={"start", "end", "extra", "made_by"})
    return RowContent.model_construct(kind=kind, edited=row.edited_by_id is not None, **shared, **own)


def is_deleted(row: TimedRow) -> bool:
    return isinstance(row, TimelineEntry) and row.deleted


def overlapping(db: Session, recording: Recording, content: RowContent) -> list[TimedRow]:
    """The rows of the same kind and subject that share time with `content`, deleted entries included."""
    table = KINDS[content.kind].table
    query = select(table).where(
        table.recording_id == recording.id, table.start < content.end, table.end > content.start
    )
    found = db.exec(query.order_by(col(table.start)))
    return [row for row in found if content_of(row).value("subject") == content.value("subject")]


def write(row: TimedRow, recording: Recording, old: RowContent | None, new: RowContent) -> None:
    """Only what changes is checked, so that one fault in an imported row does not block other edits."""
    kind = KINDS[new.kind]

    def is_changed(*names: str) -> bool:
        return old is None or any(getattr(old, name) != getattr(new, name) for name in names)

    if is_changed("start", "end") and new.start >= new.end:
        raise InputError(f"{kind.one} must end after it starts.")
    length = recording.duration or MAX_HOURS * 3600
    if is_changed("end") and new.end > max(length + END_TOLERANCE, row.end):
        raise InputError(f"{kind.one} cannot end after the recording does, at {clock(length)}.")
    checked: dict[str, Callable[[], object]] = {
        "text": partial(required_text, new.text, f"{kind.one}'s text", MAX_TEXT),
        "detail": partial(optional_text, new.detail, f"{kind.one}'s summary", MAX_DETAIL),
        "subject": lambda: None if new.subject is None else required_text(new.subject, "A state's subject"),
        "conflicts": new.tidy_conflicts,
    }
    for name, column in kind.columns.items():
        if is_changed(name):
            setattr(row, column, checked[name]())
    row.start, row.end, row.extra = new.start, new.end, new.extra
