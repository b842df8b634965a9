from sqlmodel import Session

from benchside.accounts.models import Account
from benchside.recordings.models import Recording
from benchside.recordings.turns import take_turn
from benchside.studio.models import AppliedEdit


def first_time(db: Session, recording: Recording, edit_id: str, account: Account) -> bool:
    """Hold the recording and note the edit. False if it has been applied before."""
    take_turn(db, recording)
    if db.get(AppliedEdit, edit_id):
        return False
    db.add(AppliedEdit(id=edit_id, recording_id=recording.id, account_id=account.id))
    return True
