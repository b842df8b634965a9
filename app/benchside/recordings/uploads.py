"""Files that arrive in chunks.

The disk is the only record: how much of a file has come is the size of its part in `incoming/`. So an upload
outlives a connection, a page and the server.
"""

from pathlib import Path, PurePath
from typing import IO, Annotated
from uuid import NAMESPACE_URL, UUID, uuid5

from pydantic import BaseModel, Field
from sqlmodel import Session

from benchside.core.errors import ConflictError, InputError, NotFoundError
from benchside.core.paths import incoming_file, incoming_folder
from benchside.core.wording import MAX_NAME, required_text
from benchside.db.tables import Account, Job, Recording
from benchside.projects import activity
from benchside.recordings import disk, media, new_tracks, tracks
from benchside.recordings import service as recordings
from benchside.recordings.media import NewFile, NewTrack, PrepareOptions

MAX_CHUNK_BYTES = 64 * 2**20
MAX_FILES = 500
MAX_SPEAKERS = 20
MAX_TRACKS = 50


class ChosenFile(BaseModel):
    """What a browser knows of a file. Choosing it again gives the same id."""

    name: str = Field(min_length=1, max_length=255)
    size: int = Field(ge=0, lt=2**63)
    modified: float

    @property
    def id(self) -> UUID:
        return uuid5(NAMESPACE_URL, self.model_dump_json())


class ChosenMedia(BaseModel):
    files: list[ChosenFile] = Field(min_length=1, max_length=MAX_FILES)  # in playing order
    name: str | None = None  # by default, that of the first file

    @property
    def wanted_name(self) -> str:
        return PurePath(self.files[0].name).stem[:MAX_NAME] if self.name is None else self.name


class Upload(ChosenMedia):
    """A new recording with its further tracks, or one track of the recording whose id is `track_of`."""

    speakers: Annotated[int, Field(ge=1, le=MAX_SPEAKERS)] | None = None
    tracks: list[ChosenMedia] = Field(default=[], max_length=MAX_TRACKS)
    track_of: str | None = None

    @property
    def all_files(self) -> list[ChosenFile]:
        return [file for each in (self, *self.tracks) for file in each.files]


class UploadTarget(BaseModel):
    """What the form knows of a recording, to offer it for a track and to tell that a name is taken."""

    id: str
    name: str
    ready: bool
    sizes: list[int]
    tracks: list[str]


class UploadProgress(BaseModel):
    id: UUID
    received: int


def targets(db: Session, project_id: str) -> list[UploadTarget]:
    return [
        UploadTarget(
            id=each.id,
            name=each.name,
            ready=each.media_ready,
            sizes=[file.size for file in media.originals(db, each.id)],
            tracks=[track.name for track in tracks.of_recording(db, each.id)],
        )
        for each in recordings.of_project(db, project_id)
    ]


def begin(db: Session, project_id: str, upload: Upload) -> list[UploadProgress]:
    """Say how much of each file is here, if the disk has room for the rest."""
    name, files = upload.files[0].name, upload.all_files
    _check_names(db, project_id, upload)
    if len({file.id for file in files}) < len(files):
        raise InputError(f"The recording that begins with {name} holds a file twice. Choose each file once.")
    received = {file.id: _bytes_received(project_id, file.id) for file in files}
    with disk.disk_errors(name):
        for file_id in filter(received.get, received):
            _part_file(project_id, file_id).touch()  # This keeps it from being deleted as abandoned.
        disk.ensure_space(db, name, sum(file.size for file in files), sum(received.values()))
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


def finish(db: Session, actor: Account, project_id: str, job_id: str, upload: Upload) -> Job:
    """Hand the files to a job. This can be repeated, since the answer may never reach the browser."""
    if job := db.get(Job, job_id):
        return job
    recording = _recording_to_join(db, project_id, upload)
    name = _track_name(upload) if recording else recordings.tidy_name(upload.wanted_name)
    arrived = _move_to_job(project_id, job_id, upload.all_files)
    files = [arrived[file.id] for file in upload.files]
    if recording:
        job = new_tracks.start_adding(db, job_id, recording, NewTrack(name=name, files=files, uploaded=True))
        activity.log_on_recording(db, actor, recording, "uploaded a track")
        return job
    further = [
        NewTrack(name=_track_name(track), files=[arrived[file.id] for file in track.files], uploaded=True)
        for track in upload.tracks
    ]
    options = PrepareOptions(name=name, files=files, speakers=upload.speakers, uploaded=True, tracks=further)
    job = media.start_preparing(db, job_id, project_id, options)
    activity.log(db, actor, project_id, "uploaded a recording")
    return job


def cancel(project_id: str, file_id: UUID) -> None:
    _part_file(project_id, file_id).unlink(missing_ok=True)


def _move_to_job(project_id: str, job_id: str, files: list[ChosenFile]) -> dict[UUID, NewFile]:
    places = [(file, incoming_file(job_id, position)) for position, file in enumerate(files)]
    for file, path in places:
        if not path.exists():
            _require_complete(file, _part_file(project_id, file.id))
    for file, path in places:
        if not path.exists():
            _part_file(project_id, file.id).replace(path)
    return {
        file.id: NewFile.read(path, required_text(file.name, "A file's name", 255)) for file, path in places
    }


def _require_complete(file: ChosenFile, part: Path) -> None:
    if part.exists() and part.stat().st_size > file.size:
        part.unlink()
    if not part.exists() or part.stat().st_size < file.size:
        raise ConflictError(f"{file.name} has not arrived whole. Choose it again to go on.")


def _check_names(db: Session, project_id: str, upload: Upload) -> None:
    """Refuse a name before gigabytes are sent. One that is taken meanwhile gets a number from the job."""
    if recording := _recording_to_join(db, project_id, upload):
        names = [_track_name(upload), *(track.name for track in tracks.of_recording(db, recording.id))]
    else:
        names = [_track_name(track) for track in upload.tracks]
        _check_recording_name(db, project_id, upload)
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise ConflictError(f"A recording cannot have two tracks called “{repeated}”. Choose another name.")


def _check_recording_name(db: Session, project_id: str, upload: Upload) -> None:
    """A name that nobody chose is not refused. Files that a recording has may come again, to mend it."""
    recording = recordings.named(db, project_id, upload.wanted_name)
    if recording is None or upload.name is None:
        return
    sizes = [file.size for file in media.originals(db, recording.id)]
    if sizes not in ([], [file.size for file in upload.files]):
        raise ConflictError(f"There is already a recording called “{recording.name}”. Choose another name.")


def _recording_to_join(db: Session, project_id: str, upload: Upload) -> Recording | None:
    if upload.track_of is None:
        return None
    if upload.tracks:
        raise InputError("A track cannot have tracks of its own. Add each to the recording.")
    recording = db.get(Recording, upload.track_of)
    if recording is None or recording.project_id != project_id:
        raise NotFoundError("The recording that this was to join is not in the project any more.")
    new_tracks.require_main_track(recording)
    return recording


def _track_name(track: ChosenMedia) -> str:
    return required_text(track.wanted_name, "A track's name")


def _bytes_received(project_id: str, file_id: UUID) -> int:
    part = _part_file(project_id, file_id)
    return part.stat().st_size if part.exists() else 0


def _part_file(project_id: str, file_id: UUID) -> Path:
    return incoming_folder() / f"{project_id}.{file_id}.part"
