import shutil
from functools import partial

from dbos import DBOS

from benchside.core.errors import InputError
from benchside.core.paths import MediaFolder, clear_incoming
from benchside.core.wording import clock
from benchside.db import fetch, transaction
from benchside.db.tables import Job, MediaFile, Recording
from benchside.operations import pipeline
from benchside.questions import findings
from benchside.recordings import media, new_tracks
from benchside.recordings import service as recordings
from benchside_workers.engine.attempt import Attempt, Reporter
from benchside_workers.media import new_files


def run(attempt: Attempt) -> str:
    try:
        _attach_files(attempt)
        return _make_playable(attempt)
    except InputError:
        _discard(attempt)
        raise


# Unfinished jobs are resumed by their steps' recorded names, so those never change.
@DBOS.step(name="_accept")
def _attach_files(attempt: Attempt) -> None:
    """Attach the files to their recording, unless they cannot be read."""
    job = attempt.job()
    if job.recording_id:
        return
    options = media.PrepareOptions.of(job)
    sources = new_files.check(job.id, options.files, Reporter(attempt))
    with transaction() as db:
        recording = recordings.get_or_create(db, job.project_id, media.name_for(db, job.project_id, options))
        fetch(db, Job, job.id).recording_id = recording.id
        recording.speakers = options.speakers or recording.speakers
        if originals := media.originals(db, recording.id):
            new_files.replace_missing(originals, options.files)
        else:
            rows = new_files.file_columns(options.files, sources)
            db.add_all(MediaFile(recording_id=recording.id, **row) for row in rows)
            recording.sqlmodel_update(new_files.contents(sources))
            findings.recheck(db, recording)  # items imported before the media did not know its length


@DBOS.step(name="_derive")
def _make_playable(attempt: Attempt) -> str:
    job, report = attempt.job(), Reporter(attempt)
    with transaction() as db:
        recording = fetch(db, Recording, job.recording_id)
        files = media.originals(db, recording.id)
        lacks_copies = media.lacks_copies(db, recording)
    folder = MediaFolder.of(recording.id)
    new_files.move_to_originals(job.id, files)
    if not recording.media_ready:
        progress = new_files.once_there_is_sound(folder, report, partial(_start_transcription, job))
        new_files.convert(new_files.sources_of(files), folder, progress)
    elif lacks_copies:
        new_files.convert(new_files.sources_of(files), folder, report)
    with transaction() as db:
        recording = fetch(db, Recording, recording.id)
        recording.media_ready = True
        # Only decoding shows that a file's channels cancel, and that its copy must be played instead.
        if len(files) == 1 and folder.playable.exists():
            fetch(db, MediaFile, files[0].id).browser_type = None
        new_tracks.start_waiting(db, job, recording)
    clear_incoming(job.id)
    length = clock(sum(file.duration for file in files))
    return f"Prepared {length} of {'video' if recording.has_video else 'sound'}."


def _start_transcription(job: Job) -> None:
    with transaction() as db:
        pipeline.start_early_transcription(db, job)


def _discard(attempt: Attempt) -> None:
    """Leave nothing of files that turned out to be damaged, so that good copies can take their place."""
    clear_incoming(attempt.job_id)
    with transaction() as db:
        job = fetch(db, Job, attempt.job_id)
        recording = db.get(Recording, job.recording_id) if job.recording_id else None
        if recording and not recording.media_ready:
            shutil.rmtree(MediaFolder.of(recording.id).path, ignore_errors=True)
            pipeline.undo_early_transcription(db, job, recording)
            media.detach(db, recording)
