"""Changes that owners make to tracks on a page. Each says what its author saw, so none undoes another's."""

from pydantic import BaseModel, Field, FiniteFloat
from sqlmodel import Session

from benchside.core.errors import ConflictError
from benchside.core.text import normalise
from benchside.db.tables import Account, Recording, Track, TrackAlignment
from benchside.projects import activity
from benchside.recordings import tracks
from benchside.recordings.locks import lock_recording


class Alignment(BaseModel):
    offset: FiniteFloat
    drift: float = Field(ge=-tracks.MAX_DRIFT, le=tracks.MAX_DRIFT)
    alignment: TrackAlignment
    message: str = Field(max_length=1000)

    @classmethod
    def of(cls, track: Track) -> "Alignment":
        return cls.model_validate(track, from_attributes=True)


def locked(db: Session, recording: Recording, track_id: str) -> Track:
    lock_recording(db, recording)
    return tracks.get(db, recording, track_id)


def require_unchanged(what: str, present: str | None, seen: str, wanted: str) -> None:
    """A change that is sent twice finds what it wanted, which is no conflict."""
    if (present or "") not in (seen, normalise(wanted)):
        raise _conflict(what)


def set_alignment(
    db: Session, actor: Account, recording: Recording, track_id: str, seen: Alignment, wanted: Alignment
) -> Track:
    """Only Undo wants an alignment that is not manual."""
    track = locked(db, recording, track_id)
    if Alignment.of(track) == wanted:
        return track
    if Alignment.of(track) != seen:
        raise _conflict("how this track is lined up")
    if wanted.alignment == TrackAlignment.MANUAL:
        tracks.set_offset(db, actor, track, wanted.offset, wanted.drift)
    else:
        _restore(recording, track, wanted)
        activity.log_on_recording(db, actor, recording, "undid lining up a track")
    return track


def _restore(recording: Recording, track: Track, earlier: Alignment) -> None:
    track.sqlmodel_update(earlier)
    if track.aligned:
        tracks.require_overlap(recording, track.name, track.end - track.offset, track.offset)
    else:
        tracks.stop_using(recording, track)


def _conflict(what: str) -> ConflictError:
    return ConflictError(
        f"Someone else has just changed {what}, so your change was not made. "
        "Theirs is shown now. Make yours again to replace it."
    )
