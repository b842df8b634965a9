from sqlalchemy import bindparam
from sqlmodel import Session, col, update

from benchside.db.tables import Recording

_COUNT_CHANGE = (
    update(Recording)
    .where(col(Recording.id) == bindparam("recording"))
    .values(change_count=Recording.change_count + 1)
)


def lock_recording(db: Session, recording: Recording) -> None:
    """Lock the recording's row until commit, so that what is read of its lines and spans stays true."""
    db.flush()
    db.connection().execute(_COUNT_CHANGE, {"recording": recording.id})
    db.refresh(recording)
