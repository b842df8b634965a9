"""A media file's way from the user to its recording.

The file waits in `incoming/` under its job's id. It gets a recording once a worker has found it sound.
"""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from itertools import count
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from pydantic import BaseModel
from sqlmodel import Session, col, delete, select

from benchside.errors import BenchsideError, InputError, NotFoundError
from benchside.jobs import service as jobs
from benchside.jobs.models import Job, JobKind
from benchside.questions.models import Item
from benchside.recordings import service as recordings
from benchside.recordings.models import GoalDocument, MediaFile, Recording
from benchside.recordings.storage import MediaFolder, incoming
from benchside.spans.models import Span
from benchside.transcripts.models import Line
from benchside.wording import MAX_NAME

MAX_UPLOAD_BYTES = 500 * 10**9
SAMPLE_BYTES = 2**20


class Arrival(BaseModel):
    """The options of a job that prepares a file."""

    name: str
    file_name: str
    fingerprint: str
    uploaded: bool = False  # then it is transcribed unasked, and renamed if its name is taken


@contextmanager
def receiving(job_id: str, file_name: str) -> Iterator[IO[bytes]]:
    """A file to fill, which joins `incoming/` only if the block succeeds."""
    target = incoming(job_id)
    try:
        target.parent.mkdir(exist_ok=True)
        with NamedTemporaryFile(dir=target.parent, suffix=".part", delete=False) as file:
            try:
                yield file
                file.flush()
                Path(file.name).replace(target)
            finally:
                Path(file.name).unlink(missing_ok=True)
    except OSError as error:
        remedy = " Free some space and try again." if error.errno == errno.ENOSPC else ""
        raise BenchsideError(f"{file_name} could not be stored: {error.strerror}.{remedy}") from error


def start_preparing(db: Session, job_id: str, project_id: str, arrival: Arrival) -> Job:
    """Queue the file that waits under `job_id`."""
    proposed = Job(
        id=job_id,
        project_id=project_id,
        kind=JobKind.PREPARE,
        title=f"Prepare {arrival.file_name}",
        options=arrival.model_dump(),
    )
    job = db.get(Job, job_id) or jobs.add(db, proposed)
    if job.id != job_id:
        incoming(job_id).unlink()  # An earlier job for the same file goes on, with its own copy.
    return job


def fingerprint(path: Path) -> str:
    """Tells one file from another by its size and both ends, without reading gigabytes."""
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        head = file.read(SAMPLE_BYTES)
        file.seek(max(0, size - SAMPLE_BYTES))
        return sha256(b"%d" % size + head + file.read()).hexdigest()


def original(db: Session, recording_id: str) -> MediaFile | None:
    return db.exec(select(MediaFile).where(MediaFile.recording_id == recording_id)).first()


def name_for(db: Session, project_id: str, arrival: Arrival) -> str:
    """The name of a recording that has room for the file, or has it already."""
    name = arrival.name
    for number in count(2):
        recording = recordings.named(db, project_id, name)
        held = original(db, recording.id) if recording else None
        if held is None or held.fingerprint == arrival.fingerprint:
            break
        if not arrival.uploaded:
            raise InputError(
                f"{arrival.file_name}: “{name}” already holds {held.name}. Choose another --name."
            )
        name = f"{arrival.name[: MAX_NAME - 10]}-{number}"
    return name


def playable(db: Session, recording: Recording) -> tuple[Path, str]:
    """The file that browsers are given, and its type."""
    file = original(db, recording.id)
    folder = MediaFolder.of(recording.id)
    if file and file.browser_type:
        path, media_type = folder.originals / file.path, file.browser_type
    else:
        path, media_type = folder.playable, "video/mp4"
    if not path.is_file():
        raise NotFoundError(f"{recording.name} has nothing to play.")
    return path, media_type


def can_play(db: Session, recording: Recording) -> bool:
    try:
        playable(db, recording)
    except NotFoundError:
        return False
    return True


def detach(db: Session, recording: Recording) -> None:
    """Forget a recording's media, and the recording too if that was all it had."""
    db.exec(delete(MediaFile).where(col(MediaFile.recording_id) == recording.id))
    recording.has_video = recording.has_audio = False
    contents = (Line, Span, Item, GoalDocument)
    if not any(
        db.exec(select(table).where(table.recording_id == recording.id)).first() for table in contents
    ):
        db.delete(recording)
