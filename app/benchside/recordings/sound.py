"""Which of a recording's tracks are transcribed, and which tell who speaks."""

from sqlmodel import Session

from benchside.db.tables import Recording, Track
from benchside.recordings import tracks


def personal_microphones(db: Session, recording_id: str) -> list[Track]:
    """The aligned tracks that have a speaker, if between them they tell two or more people apart."""
    named = [track for track in tracks.of_recording(db, recording_id) if track.aligned and track.speaker]
    return named if len({track.speaker for track in named}) > 1 else []


def chosen_tracks(db: Session, recording: Recording) -> list[Track]:
    """None means the main track. To choose one person's microphone is to choose everyone's."""
    microphones = personal_microphones(db, recording.id)
    if microphones and (
        not recording.sound_chosen or recording.sound_track_id in {m.id for m in microphones}
    ):
        return microphones
    chosen = db.get(Track, recording.sound_track_id) if recording.sound_track_id else None
    return [chosen] if chosen and chosen.aligned else []
