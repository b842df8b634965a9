from sqlmodel import Session, col, update

from benchside.recordings.models import Recording


def take_turn(db: Session, recording: Recording) -> None:
    """Hold the recording's row until commit, so that what is read of its lines and spans stays true."""
    db.exec(update(Recording).where(col(Recording.id) == recording.id).values(turns=Recording.turns + 1))
    db.refresh(recording)
