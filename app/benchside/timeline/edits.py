"""One action in the timeline editor, applied whole or not at all."""

from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from pydantic import BaseModel, Field
from sqlmodel import Session

from benchside.analysis.timeline import MAX_OVERLAP
from benchside.core.errors import ConflictError, NotFoundError
from benchside.db import insert
from benchside.db.tables import Account, Recording, TimedRow, TimelineEntry
from benchside.projects import activity
from benchside.recordings.applied_edits import claim_edit
from benchside.timeline import rows
from benchside.timeline.merging import RowContent, merge
from benchside.timeline.replacement import periods_outside
from benchside.timeline.rows import KINDS, content_of, is_deleted


class RowChange(BaseModel):
    """`before` is the row as its author saw it. Either side is None where there is no such row."""

    id: UUID
    before: RowContent | None
    after: RowContent | None


class TimelineEdit(BaseModel):
    changes: list[RowChange] = Field(min_length=1, max_length=100)
    keep_out: bool = False  # whether later drafts must stay out of the stretches that it deletes


def apply(db: Session, recording: Recording, edit_id: str, edit: TimelineEdit, author: Account) -> None:
    if not claim_edit(db, recording, edit_id, author):
        return
    writer = _EditWriter(db, recording, author, edit.keep_out, {str(change.id) for change in edit.changes})
    changes = [(change, seen) for change in edit.changes if (seen := change.before or change.after)]
    # All are found first, or a row that this edit has just changed would look like somebody else's work.
    found = [writer.find(str(change.id), seen, is_new=change.before is None) for change, seen in changes]
    for (change, _), row in zip(changes, found, strict=True):
        writer.change(row, change)
    for kind in sorted({seen.kind for _, seen in changes}):
        activity.log_on_recording(db, author, recording, f"edited {KINDS[kind].whole}")


@dataclass(frozen=True)
class _EditWriter:
    db: Session
    recording: Recording
    author: Account
    keep_out: bool
    ids: Collection[str]

    def find(self, row_id: str, seen: RowContent, *, is_new: bool) -> TimedRow | None:
        """The row that a change is about, which a rerun may have replaced since its author saw it."""
        if row := self.db.get(KINDS[seen.kind].table, row_id):
            if row.recording_id != self.recording.id:
                raise NotFoundError(f"There is no such {KINDS[seen.kind].noun}.")
            return row
        others = [row for row in rows.overlapping(self.db, self.recording, seen) if row.id not in self.ids]
        # Two people who make the same split mean one row, whatever id each gave it.
        same = next((row for row in others if content_of(row).times_and_words == seen.times_and_words), None)
        if same or is_new or seen.edited:
            return same
        if any(row.edited_by_id and _overlap(row, seen) > MAX_OVERLAP for row in others):
            return None
        return self._restore_draft(row_id, seen, [row for row in others if not row.edited_by_id])

    def change(self, row: TimedRow | None, change: RowChange) -> None:
        before, after = change.before, change.after
        saved = content_of(row) if row and not is_deleted(row) else None
        if not (row and saved):
            if before and after:
                raise self._clash(row, after)
            if after:
                self._create(str(change.id), after, row)
        elif after:
            self._update(row, saved, before, after)
        elif before and before.times_and_words == saved.times_and_words:
            self._delete(row)
        else:
            raise self._clash(row, saved)

    def _create(self, row_id: str, content: RowContent, deleted: TimedRow | None = None) -> TimedRow:
        row = deleted or KINDS[content.kind].table(
            id=row_id, recording_id=self.recording.id, made_by=content.made_by, start=0, end=0
        )
        rows.write(row, self.recording, None, content)
        row.edited_by_id = self.author.id if content.edited else None
        return insert(self.db, row)

    def _update(self, row: TimedRow, saved: RowContent, before: RowContent | None, after: RowContent) -> None:
        if before is None and saved.times_and_words == after.times_and_words:
            before = after
        merged = before and merge(before, after, saved)
        if not merged:
            raise self._clash(row, saved)
        rows.write(row, self.recording, saved, merged)
        # The row goes on naming a colleague whose change the author has not seen, for a later clash to name.
        colleague = None if merged.reads_like(after) else row.edited_by_id
        row.edited_by_id = (colleague or self.author.id) if merged.edited else None

    def _delete(self, row: TimedRow) -> None:
        if isinstance(row, TimelineEntry):
            row.text, row.edited_by_id = "", self.author.id if self.keep_out else None
        else:
            self.db.delete(row)

    def _restore_draft(self, row_id: str, draft: RowContent, newer: list[TimedRow]) -> TimedRow:
        """Leave things as if the edit had come before the rerun, which would have cut its rows around it."""
        restored = self._create(row_id, draft)
        for row in newer:
            self.db.delete(row)
            for start, end in [] if is_deleted(row) else periods_outside(row, [restored]):
                self.db.add(type(row)(**row.model_dump(exclude={"id", "start", "end"}), start=start, end=end))
        return restored

    def _clash(self, row: TimedRow | None, content: RowContent) -> ConflictError:
        editor = self.db.get(Account, row.edited_by_id) if row and row.edited_by_id else None
        what = "changed" if row and not is_deleted(row) else "deleted" if editor else "joined or removed"
        if editor is None:
            who = "elsewhere"
        else:
            who = "in another tab" if editor.id == self.author.id else f"by {editor.name}"
        return ConflictError(f"This {KINDS[content.kind].noun} was {what} {who} while you were editing it.")


def _overlap(row: TimedRow, content: RowContent) -> float:
    return min(row.end, content.end) - max(row.start, content.start)
