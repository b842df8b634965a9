import shutil
from pathlib import Path, PurePath

from dbos import DBOS

from benchside.db import fetch, transaction
from benchside.errors import InputError
from benchside.jobs.models import Job
from benchside.recordings import media
from benchside.recordings import service as recordings
from benchside.recordings.models import MediaFile, Recording
from benchside.recordings.storage import MediaFolder, incoming
from benchside.settings import get_settings
from benchside.transcripts import service as transcripts
from benchside.wording import clock
from benchside_workers.engine.attempt import Attempt, Reporter
from benchside_workers.media.prepare import prepare
from benchside_workers.media.probe import MediaInfo, probe


def run(attempt: Attempt) -> str:
    try:
        _accept(attempt)
        return _derive(attempt)
    except InputError:
        _discard(attempt)
        raise


@DBOS.step()
def _accept(attempt: Attempt) -> None:
    """Give the file its recording, if it is sound."""
    job = attempt.job()
    if job.recording_id:
        return
    arrival, source = media.Arrival(**job.options), incoming(job.id)
    Reporter(attempt)("Checking the file", None)
    info = probe(source, arrival.file_name)
    with transaction() as db:
        recording = recordings.named_or_new(db, job.project_id, media.name_for(db, job.project_id, arrival))
        fetch(db, Job, job.id).recording_id = recording.id
        if media.original(db, recording.id) is None:
            db.add(_media_file(recording, arrival, info, source))
            recording.duration = info.duration
            recording.has_video, recording.has_audio = info.has_video, info.has_audio


def _media_file(recording: Recording, arrival: media.Arrival, info: MediaInfo, source: Path) -> MediaFile:
    return MediaFile(
        recording_id=recording.id,
        name=arrival.file_name,
        path=recordings.tidy_name(arrival.fingerprint[:16] + PurePath(arrival.file_name).suffix[:10]),
        size=source.stat().st_size,
        fingerprint=arrival.fingerprint,
        duration=info.duration,
        browser_type=info.browser_type,
    )


@DBOS.step()
def _derive(attempt: Attempt) -> str:
    job = attempt.job()
    with transaction() as db:
        recording = fetch(db, Recording, job.recording_id)
        file = media.original(db, recording.id)
    assert file
    folder = MediaFolder.of(recording.id)
    original = folder.originals / file.path
    if incoming(job.id).exists():
        folder.originals.mkdir(parents=True, exist_ok=True)
        incoming(job.id).replace(original)
    if not recording.media_ready:
        prepare(original, probe(original, file.name), folder, Reporter(attempt))
    with transaction() as db:
        recording = fetch(db, Recording, recording.id)
        recording.media_ready = True
        if media.Arrival(**job.options).uploaded and not recording.transcript_version:
            options = transcripts.Transcription(model=get_settings().whisper_model)
            transcripts.start_transcribing(db, recording, options)
    return f"Prepared {clock(file.duration)} of {'video' if recording.has_video else 'sound'}."


def _discard(attempt: Attempt) -> None:
    """Leave nothing of a file that turned out to be damaged, so that a good copy can take its place."""
    incoming(attempt.job_id).unlink(missing_ok=True)
    with transaction() as db:
        job = fetch(db, Job, attempt.job_id)
        recording = db.get(Recording, job.recording_id) if job.recording_id else None
        if recording and not recording.media_ready:
            shutil.rmtree(MediaFolder.of(recording.id).path, ignore_errors=True)
            media.detach(db, recording)
