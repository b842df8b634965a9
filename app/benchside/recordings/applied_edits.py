from sqlalchemy import bindparam
from sqlmodel import Session, col, insert, select
from sqlmodel.sql.expression import SelectOfScalar

from benchside.db.tables import Account, AppliedEdit, Recording, now
from benchside.recordings.locks import lock_recording

_FIND, _INSERT = select(AppliedEdit.id).where(AppliedEdit.id == bindparam("id")), insert(AppliedEdit)


def claim_edit(db: Session, recording: Recording, edit_id: str, account: Account) -> bool:
    """Lock the recording and record the edit's id. Return False if the edit was applied before."""
    lock_recording(db, recording)
    if db.connection().scalar(_FIND, {"id": edit_id}):
        return False
    applied = {"id": edit_id, "created_at": now(), "recording_id": recording.id, "account_id": account.id}
    db.connection().execute(_INSERT, applied | {"change_count": recording.change_count})
    return True


def edits_since(recording: Recording, change_count: int) -> SelectOfScalar[str]:
    later = col(AppliedEdit.change_count) > change_count
    return select(AppliedEdit.id).where(AppliedEdit.recording_id == recording.id, later)
