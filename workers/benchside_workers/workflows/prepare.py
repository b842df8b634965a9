import shutil
from collections.abc import Sequence
from pathlib import Path, PurePath

from dbos import DBOS

from benchside.core.errors import InputError
from benchside.core.paths import MediaFolder, clear_incoming, incoming_file
from benchside.core.wording import clock
from benchside.db import fetch, transaction
from benchside.db.tables import Job, MediaFile, Recording
from benchside.operations import pipeline
from benchside.questions import findings
from benchside.recordings import media
from benchside.recordings import service as recordings
from benchside_workers.engine.attempt import Attempt, Reporter
from benchside_workers.engine.progress import Progress
from benchside_workers.media.atomic_files import translate_disk_errors
from benchside_workers.media.multi_file import prepare_chapters
from benchside_workers.media.probe import probe
from benchside_workers.media.single_file import prepare_file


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
    job, report = attempt.job(), Reporter(attempt)
    if job.recording_id:
        return
    options, infos = media.PrepareOptions.of(job), []
    for position, file in enumerate(options.files):
        report(f"Checking {file.name}", None)
        source = Path(file.link or incoming_file(job.id, position))
        if file.link and not source.exists():
            raise media.moved_error(file.name, file.link)
        infos.append(probe(source, file.name))
    with transaction() as db:
        recording = recordings.get_or_create(db, job.project_id, media.name_for(db, job.project_id, options))
        fetch(db, Job, job.id).recording_id = recording.id
        recording.speakers = options.speakers or recording.speakers
        if originals := media.originals(db, recording.id):
            # The same files have come again, and stand in for any that have gone.
            for old, new in zip(originals, options.files, strict=True):
                if not media.is_in_place(old):
                    old.path = _stored_path(new)
        else:
            db.add_all(
                MediaFile(
                    recording_id=recording.id,
                    position=position,
                    name=file.name,
                    path=_stored_path(file),
                    size=file.size,
                    fingerprint=file.fingerprint,
                    duration=info.duration,
                    browser_type=info.browser_type,
                )
                for position, (file, info) in enumerate(zip(options.files, infos, strict=True))
            )
            recording.duration = round(sum(info.duration for info in infos), 3)
            recording.has_video = any(info.has_video for info in infos)
            recording.has_audio = any(info.has_audio for info in infos)
            findings.recheck(db, recording)  # items imported before the media did not know its length


def _stored_path(file: media.NewFile) -> str:
    return file.link or recordings.tidy_name(file.fingerprint[:16] + PurePath(file.name).suffix[:10])


@DBOS.step(name="_derive")
def _make_playable(attempt: Attempt) -> str:
    job = attempt.job()
    with transaction() as db:
        recording = fetch(db, Recording, job.recording_id)
        files = media.originals(db, recording.id)
        lacks_copies = media.lacks_copies(db, recording)
    _move_to_originals(job.id, files)
    if not recording.media_ready:
        folder = MediaFolder.of(recording.id)
        _convert(files, folder, _with_early_transcription(job, folder, Reporter(attempt)))
    elif lacks_copies:
        _convert(files, MediaFolder.of(recording.id), Reporter(attempt))
    with transaction() as db:
        fetch(db, Recording, recording.id).media_ready = True
        # Only decoding shows that a file's channels cancel, and that its copy must be played instead.
        if len(files) == 1 and MediaFolder.of(recording.id).playable.exists():
            fetch(db, MediaFile, files[0].id).browser_type = None
    length = clock(sum(file.duration for file in files))
    return f"Prepared {length} of {'video' if recording.has_video else 'sound'}."


def _with_early_transcription(job: Job, folder: MediaFolder, report: Progress) -> Progress:
    """Wrap `report` so that transcription starts as soon as the sound has been extracted."""
    has_audio = False

    def progress(message: str, fraction: float | None) -> None:
        nonlocal has_audio
        report(message, fraction)
        if not has_audio and (has_audio := folder.audio.exists()):
            with transaction() as db:
                pipeline.start_early_transcription(db, job)

    return progress


def _convert(files: Sequence[MediaFile], folder: MediaFolder, report: Progress) -> None:
    sources = [
        (media.require_original(file), probe(media.require_original(file), file.name)) for file in files
    ]
    if len(sources) == 1:
        prepare_file(*sources[0], folder, report)
    else:
        prepare_chapters(sources, folder, report)


def _move_to_originals(job_id: str, files: Sequence[MediaFile]) -> None:
    with translate_disk_errors():
        for file in files:
            incoming = incoming_file(job_id, file.position)
            if incoming.exists() and not file.linked:
                media.original_path(file).parent.mkdir(parents=True, exist_ok=True)
                incoming.replace(media.original_path(file))
    clear_incoming(job_id)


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
