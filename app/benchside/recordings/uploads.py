"""Files that arrive from a browser in chunks.

The disk is the only record: how much of a file has come is the size of its part in `incoming/`. So an upload
outlives a connection, a page and the server.
"""

from pathlib import Path, PurePath
from typing import IO, Annotated
from uuid import NAMESPACE_URL, UUID, uuid5

from pydantic import BaseModel, Field
from sqlmodel import Session

from benchside.core.errors import ConflictError, InputError
from benchside.core.paths import incoming_file, incoming_folder
from benchside.core.wording import MAX_NAME, required_text
from benchside.db.tables import Account, Job
from benchside.projects import activity
from benchside.recordings import disk
from benchside.recordings.media import NewFile, PrepareOptions, start_preparing
from benchside.recordings.service import tidy_name

MAX_FILES = 500
MAX_SPEAKERS = 20


class ChosenFile(BaseModel):
    """What a browser knows of a file. Choosing it again gives the same id."""

    name: str = Field(min_length=1, max_length=255)
    size: int = Field(ge=0, lt=2**63)
    modified: float

    @property
    def id(self) -> UUID:
        return uuid5(NAMESPACE_URL, self.model_dump_json())


class Upload(BaseModel):
    """One recording's files, in playing order."""

    files: list[ChosenFile] = Field(min_length=1, max_length=MAX_FILES)
    speakers: Annotated[int, Field(ge=1, le=MAX_SPEAKERS)] | None = None


class UploadProgress(BaseModel):
    id: UUID
    received: int


def begin(db: Session, project_id: str, upload: Upload) -> list[UploadProgress]:
    """Say how much of each file is here, if the disk has room for the rest."""
    name = upload.files[0].name
    _recording_name(upload)  # An unusable name is refused before gigabytes are sent.
    if len({file.id for file in upload.files}) < len(upload.files):
        raise InputError(f"The recording that begins with {name} holds a file twice. Choose each file once.")
    received = {file.id: _bytes_received(project_id, file.id) for file in upload.files}
    with disk.disk_errors(name):
        for file_id in filter(received.get, received):
            _part_file(project_id, file_id).touch()  # This keeps it from being deleted as abandoned.
        disk.ensure_space(db, name, sum(file.size for file in upload.files), sum(received.values()))
        for file_id in received:
            _part_file(project_id, file_id).touch()
    return [UploadProgress(id=file_id, received=size) for file_id, size in received.items()]


def open_at(project_id: str, file_id: UUID, offset: int) -> IO[bytes]:
    """A chunk that is sent twice is written twice in the same place, which does no harm."""
    part = _part_file(project_id, file_id)
    if not part.exists() or offset > part.stat().st_size:
        raise ConflictError("This upload was cancelled or finished elsewhere. Choose the file again.")
    file = part.open("r+b")
    file.seek(offset)
    return file


def finish(db: Session, actor: Account, project_id: str, job_id: str, upload: Upload) -> None:
    """Hand the files to a job. This can be repeated, since the answer may never reach the browser."""
    if db.get(Job, job_id):
        return
    name = _recording_name(upload)
    targets = [(file, incoming_file(job_id, position)) for position, file in enumerate(upload.files)]
    for file, target in targets:
        if not target.exists():
            _require_complete(file, _part_file(project_id, file.id))
    for file, target in targets:
        if not target.exists():
            _part_file(project_id, file.id).replace(target)
    files = [NewFile.read(path, required_text(file.name, "A file's name", 255)) for file, path in targets]
    options = PrepareOptions(name=name, files=files, speakers=upload.speakers, uploaded=True)
    start_preparing(db, job_id, project_id, options)
    activity.log(db, actor, project_id, "uploaded a recording")


def cancel(project_id: str, file_id: UUID) -> None:
    _part_file(project_id, file_id).unlink(missing_ok=True)


def _require_complete(file: ChosenFile, part: Path) -> None:
    if part.exists() and part.stat().st_size > file.size:
        part.unlink()
    if not part.exists() or part.stat().st_size < file.size:
        raise ConflictError(f"{file.name} has not arrived whole. Choose it again to go on.")


def _recording_name(upload: Upload) -> str:
    return tidy_name(PurePath(upload.files[0].name).stem[:MAX_NAME])


def _bytes_received(project_id: str, file_id: UUID) -> int:
    part = _part_file(project_id, file_id)
    return part.stat().st_size if part.exists() else 0


def _part_file(project_id: str, file_id: UUID) -> Path:
    return incoming_folder() / f"{project_id}.{file_id}.part"
