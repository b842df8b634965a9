from collections.abc import Collection

from sqlalchemy import bindparam
from sqlmodel import Session, col, select, update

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


def lock_recordings(db: Session, recording_ids: Collection[str]) -> None:
    """Lock several in the order of their ids, so that two callers cannot wait for each other."""
    db.flush()
    in_order = select(Recording.id).where(col(Recording.id).in_(recording_ids)).order_by(col(Recording.id))
    locked = update(Recording).where(col(Recording.id).in_(in_order.with_for_update(key_share=True)))
    db.connection().execute(locked.values(change_count=Recording.change_count + 1))
