"""One action in the timeline editor, applied whole or not at all."""

from typing import Any
from uuid import UUID

from pydantic import BaseModel, Field
from sqlmodel import Session

from benchside.annotation.transcripts.corrections import Seconds
from benchside.core.errors import ConflictError, InputError, NotFoundError
from benchside.core.text import normalise
from benchside.core.times import MAX_HOURS
from benchside.core.wording import clock, required_text
from benchside.db import insert
from benchside.db.tables import Account, Recording, TimelineEntry
from benchside.projects import activity
from benchside.recordings.applied_edits import claim_edit

MADE_BY_PERSON = "a person"
MAX_TEXT = 2000
END_TOLERANCE = 1.0  # seconds; a player and a file may disagree a little on where the recording ends


class EntryContent(BaseModel):
    start: Seconds
    end: Seconds
    text: str
    subject: str | None = None
    conflicts: list[str] = []
    extra: dict[str, Any] = {}
    edited: bool = True  # false when its first edit is undone, so that the next draft may replace it


class EntryChange(BaseModel):
    """`before` is the entry as its author saw it. Either side is None where there is no such entry."""

    id: UUID
    before: EntryContent | None
    after: EntryContent | None


class TimelineEdit(BaseModel):
    changes: list[EntryChange] = Field(min_length=1, max_length=100)
    keep_out: bool = False  # whether later drafts must stay out of the stretches that it deletes


def apply(db: Session, recording: Recording, edit_id: str, edit: TimelineEdit, author: Account) -> None:
    if not claim_edit(db, recording, edit_id, author):
        return
    for change in edit.changes:
        row = db.get(TimelineEntry, str(change.id))
        if row and row.recording_id != recording.id:
            raise NotFoundError("There is no such entry.")
        if _comparable(change.before) != _comparable(row if row and not row.deleted else None):
            raise ConflictError(f"This entry was {_what_changed(db, row, author)} while you were editing it.")
        if change.after:
            row = row or TimelineEntry(
                id=str(change.id), recording_id=recording.id, made_by=MADE_BY_PERSON, start=0, end=0, text=""
            )
            _update_entry(row, recording, change.before, change.after)
            row.edited_by_id = author.id if change.after.edited else None
            insert(db, row)
        elif row:
            row.text, row.edited_by_id = "", author.id if edit.keep_out else None
    activity.log_on_recording(db, author, recording, "edited the timeline")


def _comparable(entry: EntryContent | TimelineEntry | None) -> object:
    """Text is normalised, since a browser builds on its own edits before it hears how they were stored."""
    if entry is None:
        return None
    texts = (entry.text, entry.subject or "", *entry.conflicts)
    return entry.start, entry.end, [normalise(text) for text in texts]


def _what_changed(db: Session, row: TimelineEntry | None, author: Account) -> str:
    if row is None:
        return "replaced by a new timeline"
    editor = db.get(Account, row.edited_by_id) if row.edited_by_id else None
    by = f"by {editor.name}" if editor and editor.id != author.id else "in another tab"
    return f"{'deleted' if row.deleted else 'changed'} {by}"


def _update_entry(
    row: TimelineEntry, recording: Recording, before: EntryContent | None, after: EntryContent
) -> None:
    """Only what changes is checked, so that one fault in an imported entry does not block other edits."""

    def is_changed(*names: str) -> bool:
        return before is None or any(getattr(before, name) != getattr(after, name) for name in names)

    if is_changed("start", "end") and after.start >= after.end:
        raise InputError("An entry must end after it starts.")
    length = recording.duration or MAX_HOURS * 3600
    if is_changed("end") and after.end > max(length + END_TOLERANCE, row.end):
        raise InputError(f"An entry cannot end after the recording does, at {clock(length)}.")
    if is_changed("text"):
        row.text = required_text(after.text, "An entry's text", MAX_TEXT)
    if is_changed("subject"):
        row.subject = None if after.subject is None else required_text(after.subject, "A state's subject")
    if is_changed("extra"):
        row.extra = after.extra
    row.start, row.end = after.start, after.end
    row.conflicts = [normalise(conflict) for conflict in after.conflicts]
