from collections.abc import Sequence

from sqlalchemy import bindparam
from sqlmodel import Session, col, insert, select

from benchside.db.tables import Account, AppliedEdit, Recording, now
from benchside.recordings.locks import lock_recording

_MAX_LISTED = 500
_FIND, _INSERT = select(AppliedEdit.id).where(AppliedEdit.id == bindparam("id")), insert(AppliedEdit)


def claim_edit(db: Session, recording: Recording, edit_id: str, account: Account) -> bool:
    """Lock the recording and record the edit's id. Return False if the edit was applied before."""
    lock_recording(db, recording)
    if db.connection().scalar(_FIND, {"id": edit_id}):
        return False
    applied = {"id": edit_id, "created_at": now(), "recording_id": recording.id, "account_id": account.id}
    db.connection().execute(_INSERT, applied | {"change_count": recording.change_count})
    return True


def edits_since(db: Session, recording: Recording, change_count: int) -> Sequence[str] | None:
    """The ids of the later edits, or None if there are many or something other than an edit has happened."""
    changes = recording.change_count - change_count
    if not 0 <= changes <= _MAX_LISTED:
        return None
    later = col(AppliedEdit.change_count).between(change_count + 1, recording.change_count)
    ids = db.exec(select(AppliedEdit.id).where(AppliedEdit.recording_id == recording.id, later)).all()
    return ids if len(ids) == changes else None
