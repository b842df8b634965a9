"""Queues the job that prepares and aligns a track. Its files wait in `incoming/` under the job's id.

Tracks that are uploaded with their recording go in its `PrepareOptions.tracks` instead.
"""

from collections.abc import Sequence
from itertools import chain, count
from pathlib import Path
from uuid import NAMESPACE_URL, uuid5

from sqlmodel import Session, col, select

from benchside.core.errors import InputError
from benchside.core.paths import clear_incoming, incoming_file
from benchside.core.text import normalise
from benchside.core.wording import MAX_NAME
from benchside.db.tables import UNFINISHED, Job, JobKind, Recording, Track, new_id
from benchside.jobs import service as jobs
from benchside.jobs.options import JobOptions
from benchside.recordings import media, tracks
from benchside.recordings.media import NewFile, NewTrack, PrepareOptions


class TrackOptions(JobOptions, NewTrack):
    kind = JobKind.TRACK


def start_adding(db: Session, job_id: str, recording: Recording, track: NewTrack) -> Job:
    """Queue the track whose files wait at `incoming_file(job_id, position)`."""
    require_main_track(recording)
    options = TrackOptions.model_validate(track.model_dump())
    title = f"Add the track {track.label} ({recording.name})"
    job = jobs.add(db, recording.project_id, title, options, recording_id=recording.id, job_id=job_id)
    if job.id != job_id:
        clear_incoming(job_id)  # An earlier job for the same files goes on, with its own copies.
    return job


def require_main_track(recording: Recording) -> None:
    if not recording.media_ready:
        raise InputError(
            f"{recording.name} has no prepared video or sound yet, so there is nothing to line a track up "
            "with. Add that first."
        )


def start_import(db: Session, recording: Recording, track: NewTrack, paths: Sequence[Path]) -> Job | None:
    """Copy or link a track's files and queue it, unless the recording has it and there is no work to do."""
    require_main_track(recording)
    known, job_id = find_same(db, recording, track.files), new_id()
    if not (known and all(map(media.is_in_place, tracks.originals(db, known)))):
        media.copy_in(db, job_id, track, paths)
    elif not tracks.lacks_copies(db, known) and (known.aligned or track.offset is not None):
        if track.offset is not None:
            tracks.set_offset(db, None, known, track.offset)
        return None
    return start_adding(db, job_id, recording, track)


def start_waiting(db: Session, job: Job, recording: Recording) -> None:
    """Give each track that came with a recording a job of its own. This can be repeated."""
    options = PrepareOptions.of(job)
    first = len(options.files)
    for track in options.tracks:
        job_id = str(uuid5(NAMESPACE_URL, f"{job.id}.{first}"))
        for position in range(len(track.files)):
            if (waiting := incoming_file(job.id, first + position)).exists():
                waiting.replace(incoming_file(job_id, position))
        first += len(track.files)
        if not db.get(Job, job_id):
            adding = start_adding(db, job_id, recording, track)
            adding.auto_continue, adding.chain = job.auto_continue, job.chain


def are_under_way(db: Session, recording_id: str) -> bool:
    """Whether tracks that came with the recording are still to be added. Each carries on when it ends."""
    query = select(Job.id).filter_by(recording_id=recording_id, kind=JobKind.TRACK, auto_continue=True)
    return db.exec(query.where(col(Job.state).in_(UNFINISHED))).first() is not None


def find_same(db: Session, recording: Recording, files: Sequence[NewFile]) -> Track | None:
    """The track that has these very files. A file that the recording has otherwise is refused."""
    if repeated := _first_among(files, media.originals(db, recording.id)):
        raise InputError(f"{repeated.name} is the main track of {recording.name} already.")
    for track in tracks.of_recording(db, recording.id):
        existing = tracks.originals(db, track)
        if len(existing) == len(files) and all(map(media.is_same, existing, files)):
            return track
        if repeated := _first_among(files, existing):
            raise InputError(
                f"{repeated.name} is in the track “{track.name}” already, which has other chapters. "
                "To change those, remove the track in the recording's Details and add it again."
            )
    return None


def _first_among(files: Sequence[NewFile], existing: Sequence[media.Original]) -> NewFile | None:
    return next((new for new in files if any(media.is_same(old, new) for old in existing)), None)


def free_name(db: Session, recording: Recording, wanted: str) -> str:
    taken = {track.name for track in tracks.of_recording(db, recording.id)}
    wanted = normalise(wanted)[:MAX_NAME] or "Track"
    numbered = (f"{wanted[: MAX_NAME - 10]}-{number}" for number in count(2))
    return next(name for name in chain([wanted], numbered) if name not in taken)
