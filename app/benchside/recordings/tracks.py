"""A recording's further cameras and microphones. Its first files are its main track, and have no row here.

A track has a row only once it is ready. Until then it is a job, which `new_tracks.start_adding` queues.
"""

import math
import shutil
from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import event
from sqlmodel import Session, col, select

from benchside.core.errors import ConflictError, InputError, NotFoundError
from benchside.core.paths import MediaFolder
from benchside.core.wording import MAX_NAME, clock, optional_text, required_text
from benchside.db import fetch
from benchside.db.tables import UNFINISHED, Account, Job, JobKind, Recording, Track, TrackAlignment, TrackFile
from benchside.projects import activity
from benchside.recordings import media
from benchside.recordings.locks import lock_recording

MAX_DRIFT = 0.01


def of_recording(db: Session, recording_id: str) -> Sequence[Track]:
    query = select(Track).where(Track.recording_id == recording_id)
    return db.exec(query.order_by(col(Track.position))).all()


def get(db: Session, recording: Recording, track_id: str) -> Track:
    track = db.get(Track, track_id)
    if track is None or track.recording_id != recording.id:
        raise NotFoundError(f"{recording.name} has no such track. It may have been removed.")
    return track


def originals(db: Session, track: Track) -> Sequence[TrackFile]:
    query = select(TrackFile).where(TrackFile.track_id == track.id)
    return db.exec(query.order_by(col(TrackFile.position))).all()


def all_originals(db: Session, recording_id: str) -> list[media.Original]:
    """The files of the main track and of every other."""
    further = db.exec(select(TrackFile).where(TrackFile.recording_id == recording_id))
    return [*media.originals(db, recording_id), *further]


def playable(db: Session, track: Track) -> tuple[Path, str]:
    """The file that browsers are given, and its type. It is on the track's own clock."""
    return media.playable_file(originals(db, track), track.folder, track.name)


def lacks_copies(db: Session, track: Track) -> bool:
    return media.lacks_copies_in(track.folder, originals(db, track), track)


def unused_seconds(recording: Recording, track: Track) -> tuple[float, float]:
    """How much of a track lies before the recording's start, and after its end."""
    return max(0, -track.offset), max(0, track.end - (recording.duration or 0))


def describe(recording: Recording, track: Track, *, in_words: bool = False) -> str:
    """Where a track lies, or why that is not known, in plain sentences."""
    if not track.aligned:
        guess = f" The best guess is an offset of {track.offset:+z.3f} s." if track.offset else ""
        doubt = "The match is doubtful. " if track.alignment == TrackAlignment.DOUBTFUL else ""
        return f"{doubt}{track.message}{guess} It is not used until it is lined up."
    how = track.message or "It was lined up by hand."
    figures = f"Offset {track.offset:+z.3f} s, drift {round(track.drift * 1e6):+} ppm."
    text = f"{_place_in_words(track) if in_words else figures} {how}"
    for seconds, end in zip(unused_seconds(recording, track), ("first", "last"), strict=True):
        if seconds >= 1:
            text += f" Its {end} {clock(seconds)} is outside the recording, and is not used."
    return text


def _place_in_words(track: Track) -> str:
    seconds, hourly = round(abs(track.offset), 2), round(abs(track.drift) * 3600, 2)
    apart = f"{seconds:.2f} s" if seconds < 60 else clock(seconds)
    when = f"{apart} {'after' if track.offset > 0 else 'before'}" if seconds else "with"
    way = "loses" if track.drift > 0 else "gains"
    drift = f" Its clock {way} {hourly:.2f} s an hour, which is corrected." if hourly else ""
    return f"It began {when} the recording.{drift}"


def set_offset(
    db: Session, actor: Account | None, track: Track, offset: float, drift: float | None = None
) -> None:
    """Line a track up by hand, or confirm a doubtful match.

    Without `drift` the present one stays, unless it came with a match by sound that is given up here.
    """
    recording = _lock(db, track)
    if drift is None:
        gives_up_match = track.alignment != TrackAlignment.MANUAL and abs(offset - track.offset) > 1
        drift = 0 if gives_up_match else track.drift
    if not abs(drift) <= MAX_DRIFT:
        raise InputError(f"A track's drift must be within {MAX_DRIFT * 1e6:,.0f} ppm either way.")
    require_overlap(recording, track.name, track.duration * (1 + drift), offset)
    if (track.offset, track.drift, track.aligned) == (offset, drift, True):
        return
    was_aligned = track.aligned
    track.offset, track.drift, track.alignment, track.message = offset, drift, TrackAlignment.MANUAL, ""
    if not was_aligned:
        use_by_default(db, recording, track)
    activity.log_on_recording(db, actor, recording, "lined up a track")


def require_overlap(recording: Recording, name: str, duration: float, offset: float) -> None:
    if not math.isfinite(offset):
        raise InputError("An offset must be a number of seconds, such as 12.5 or -3.")
    if not -duration < offset < (recording.duration or 0):
        raise InputError(
            f"At an offset of {offset:g} s, none of “{name}” ({clock(duration)}) lies within "
            f"{recording.name} ({clock(recording.duration or 0)})."
        )


def use_by_default(db: Session, recording: Recording, track: Track) -> None:
    """The first microphone to be aligned becomes the sound, as does a camera where there is no other."""
    if recording.sound_chosen or not (track.aligned and track.has_audio):
        return
    present = fetch(db, Track, recording.sound_track_id) if recording.sound_track_id else None
    has_none = not (present or recording.has_audio)
    if has_none or (track.is_microphone and not (present and present.is_microphone)):
        recording.sound_track_id = track.id


def rename(db: Session, actor: Account, track: Track, name: str) -> None:
    recording = _lock(db, track)
    if (name := required_text(name, "A track's name")) == track.name:
        return
    if any(other.name == name for other in of_recording(db, recording.id)):
        raise ConflictError(f"This recording already has a track called “{name}”.")
    track.name = name
    activity.log_on_recording(db, actor, recording, "renamed a track")


def set_speaker(db: Session, actor: Account, track: Track, speaker: str) -> None:
    """Say whose microphone a track is. An empty name says that it is no one person's."""
    recording = _lock(db, track)
    if (speaker := optional_text(speaker, "A speaker's name", MAX_NAME)) == track.speaker:
        return
    if speaker and not track.has_audio:
        raise InputError(f"“{track.name}” has no sound, so it cannot be anyone's microphone.")
    track.speaker = speaker
    activity.log_on_recording(db, actor, recording, "set the speaker of a track")


def choose_sound(db: Session, actor: Account, recording: Recording, track_id: str | None) -> None:
    """Choose what is heard and transcribed. None is the main track. A transcript stays as it is."""
    lock_recording(db, recording)
    if track_id and not (track := _aligned(db, recording, track_id)).has_audio:
        raise InputError(f"“{track.name}” has no sound.")
    recording.sound_chosen = True
    if recording.sound_track_id != (track_id or None):
        recording.sound_track_id = track_id or None
        activity.log_on_recording(db, actor, recording, "chose the sound of a recording")


def choose_view(db: Session, actor: Account, recording: Recording, track_id: str | None) -> None:
    """Choose what models see. None is the main track."""
    lock_recording(db, recording)
    if track_id and not (track := _aligned(db, recording, track_id)).has_video:
        raise InputError(f"“{track.name}” has no picture.")
    if recording.view_track_id != (track_id or None):
        recording.view_track_id = track_id or None
        activity.log_on_recording(db, actor, recording, "chose the view of a recording")


def remove(db: Session, actor: Account, track: Track) -> None:
    """Its files go once this is committed. A linked original stays where it is."""
    recording = _lock(db, track)
    running = select(Job).where(Job.recording_id == recording.id, col(Job.state).in_(UNFINISHED))
    in_use = track.id in (recording.sound_track_id, recording.view_track_id) or track.speaker
    if in_use and (job := db.exec(running.where(Job.kind != JobKind.TRACK)).first()):
        raise ConflictError(f"“{job.title}” may be using this track. Wait for it, or cancel it.")
    stop_using(recording, track)
    _delete_once_committed(db, track.folder.path)
    # A mix may hold this track's sound, unless a transcription is at work on a newer one.
    if not db.exec(running.where(Job.kind == JobKind.TRANSCRIBE)).first():
        _delete_once_committed(db, MediaFolder.of(recording.id).mixes)
    db.delete(track)
    activity.log_on_recording(db, actor, recording, "removed a track")


def _delete_once_committed(db: Session, folder: Path) -> None:
    removal = db.get_transaction()

    def delete(_: Session) -> None:
        if db.get_transaction() is removal:  # not a later one, after this was rolled back
            shutil.rmtree(folder, ignore_errors=True)

    event.listen(db, "after_commit", delete, once=True)


def stop_using(recording: Recording, track: Track) -> None:
    if recording.sound_track_id == track.id:
        recording.sound_track_id, recording.sound_chosen = None, False
    if recording.view_track_id == track.id:
        recording.view_track_id = None


def _lock(db: Session, track: Track) -> Recording:
    """Lock a track's recording, and read the track again, since another owner may have changed it."""
    recording = fetch(db, Recording, track.recording_id)
    lock_recording(db, recording)
    if db.get(Track, track.id, populate_existing=True) is None:
        raise NotFoundError("This track has been removed.")
    return recording


def _aligned(db: Session, recording: Recording, track_id: str) -> Track:
    if not (track := get(db, recording, track_id)).aligned:
        raise InputError(f"“{track.name}” is not lined up yet. Line it up first.")
    return track
