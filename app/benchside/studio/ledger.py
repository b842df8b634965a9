from sqlalchemy import bindparam
from sqlmodel import Session, insert, select

from benchside.accounts.models import Account
from benchside.recordings.models import Recording
from benchside.recordings.turns import take_turn
from benchside.studio.models import AppliedEdit
from benchside.tables import now

_FIND, _NOTE = select(AppliedEdit.id).where(AppliedEdit.id == bindparam("id")), insert(AppliedEdit)


def first_time(db: Session, recording: Recording, edit_id: str, account: Account) -> bool:
    """Hold the recording and note the edit. False if it has been applied before."""
    take_turn(db, recording)
    if db.connection().scalar(_FIND, {"id": edit_id}):
        return False
    applied = {"id": edit_id, "created_at": now(), "recording_id": recording.id, "account_id": account.id}
    db.connection().execute(_NOTE, applied)
    return True
