"""Prepares and aligns a track in `incoming/`. The recording changes only once all of that has succeeded."""

from functools import cache

from dbos import DBOS
from sqlmodel import Session

from benchside.core.errors import BenchsideError, InputError
from benchside.core.paths import clear_incoming, incoming_copies
from benchside.db import fetch, insert, transaction
from benchside.db.tables import Job, Recording, Track, TrackAlignment, TrackFile
from benchside.jobs.service import update_attempt
from benchside.projects import activity
from benchside.recordings import new_tracks, tracks
from benchside.recordings.locks import lock_recording
from benchside.recordings.new_tracks import TrackOptions
from benchside_workers.engine.attempt import Attempt, CancelledError, Reporter
from benchside_workers.media import new_files
from benchside_workers.media.alignment import Alignment
from benchside_workers.media.atomic_files import translate_disk_errors
from benchside_workers.media.placement import place

ALIGNING = "Lining the track up by its sound"


@DBOS.step(name="add_track")
def run(attempt: Attempt) -> str:
    job = attempt.job()
    try:
        with transaction() as db:
            recording = fetch(db, Recording, job.recording_id)
            known = new_tracks.find_same(db, recording, TrackOptions.of(job).files)
        track = known or _add(attempt, job, recording)
        _put_in_place(attempt, job, track)
        if track.id != job.id:
            track = _line_up_again(attempt, job, track)
    except InputError:
        clear_incoming(job.id)
        raise
    clear_incoming(job.id)
    return f"“{track.name}”: {tracks.describe(recording, track)}"


def _add(attempt: Attempt, job: Job, recording: Recording) -> Track:
    options, report, copies = TrackOptions.of(job), Reporter(attempt), incoming_copies(job.id)
    sources = new_files.check(job.id, options.files, report)
    track = Track(id=job.id, recording_id=recording.id, **new_files.contents(sources))

    @cache
    def line_up() -> None:
        if options.offset is not None:
            track.offset, track.alignment = options.offset, TrackAlignment.MANUAL
            return
        report(ALIGNING, None)
        if (found := place(recording.id, copies.audio)).verdict == "unrelated":
            found = _keep_or_refuse(attempt, options, recording)
        _apply(found, track)

    if options.offset is not None:
        tracks.require_overlap(recording, options.label, track.duration, options.offset)
    new_files.convert(sources, copies, new_files.once_there_is_sound(copies, report, line_up))
    line_up()
    with transaction() as db:
        recording = _lock(db, attempt, job)
        track.name = new_tracks.free_name(db, recording, options.name)
        track.position = 1 + max((each.position for each in tracks.of_recording(db, recording.id)), default=0)
        insert(db, track)
        for row in new_files.file_columns(options.files, sources):
            # Only decoding shows that a file's channels cancel, and that its copy must be played instead.
            row |= {"browser_type": None} if copies.playable.exists() else {}
            db.add(TrackFile(recording_id=recording.id, track_id=track.id, **row))
        tracks.use_by_default(db, recording, track)
        activity.log_on_recording(db, None, recording, "added a track")
    return track


def _keep_or_refuse(attempt: Attempt, options: TrackOptions, recording: Recording) -> Alignment:
    """An upload that matches nothing keeps its files, and is added for lining up by eye if it is retried."""
    refusal = f"{options.label} was not added, because its sound matches nothing in {recording.name}."
    if not options.uploaded:
        raise InputError(
            f"{refusal} If it does belong there, give it an offset by hand in a terminal, "
            "with `benchside import --track FILE --offset 0`."
        )
    if attempt.number == 1:
        raise BenchsideError(f"{refusal} Retry adds it anyway, to be lined up by eye. Dismiss deletes it.")
    return Alignment(offset=0, drift=0, verdict="doubtful", message="Its sound matches nothing here.")


def _put_in_place(attempt: Attempt, job: Job, track: Track) -> None:
    """Move a new track's files into the recording's folder, or make good what an old one has lost."""
    copies = incoming_copies(job.id).path
    with translate_disk_errors():
        if copies.exists() and not track.folder.path.exists():
            track.folder.path.parent.mkdir(parents=True, exist_ok=True)
            copies.replace(track.folder.path)
    with transaction() as db:
        files = tracks.originals(db, track)
        new_files.replace_missing(files, TrackOptions.of(job).files)
        lacks_copies = tracks.lacks_copies(db, track)
    new_files.move_to_originals(job.id, files)
    if lacks_copies:
        new_files.convert(new_files.sources_of(files), track.folder, Reporter(attempt))


def _line_up_again(attempt: Attempt, job: Job, track: Track) -> Track:
    """A track that could not be matched when it came may match one that has been lined up since."""
    offset, found = TrackOptions.of(job).offset, None
    if offset is None and not track.aligned:
        Reporter(attempt)(ALIGNING, None)
        found = place(track.recording_id, track.folder.audio)
    with transaction() as db:
        recording = _lock(db, attempt, job)
        track = tracks.get(db, recording, track.id)
        if offset is not None:
            tracks.set_offset(db, None, track, offset)
        elif found and found.verdict == "matched" and not track.aligned:
            _apply(found, track)
            tracks.use_by_default(db, recording, track)
            activity.log_on_recording(db, None, recording, "lined up a track")
    return track


def _apply(found: Alignment, track: Track) -> None:
    track.offset, track.drift = float(found.offset), float(found.drift)
    track.alignment, track.message = TrackAlignment(found.verdict), found.message


def _lock(db: Session, attempt: Attempt, job: Job) -> Recording:
    """Writing to the job's row makes a Cancel come either before this transaction or after it."""
    recording = fetch(db, Recording, job.recording_id)
    lock_recording(db, recording)
    if not update_attempt(db, attempt.job_id, attempt.number, fraction=None):
        raise CancelledError
    return recording
