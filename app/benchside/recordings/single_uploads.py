"""An upload of one file, which its first part begins and its last part finishes."""

from uuid import UUID

from sqlmodel import Session

from benchside.core.errors import ConflictError, InputError
from benchside.db.tables import Account, Job, JobKind
from benchside.recordings import disk, uploads
from benchside.recordings.media import PrepareOptions


class SentFile(uploads.ChosenFile):
    """The upload's id tells two files of one name and size apart, as the time of change does in a browser."""

    upload_id: UUID
    modified: float = 0


def receive(
    db: Session,
    actor: Account,
    project_id: str,
    job_id: str,
    upload: uploads.Upload,
    offset: int,
    part: bytes,
) -> tuple[int, Job | None]:
    """Return how many bytes are here and, once they all are, the job that has them."""
    [file], end = upload.files, offset + len(part)
    if job := db.get(Job, job_id):
        if not _is_for(job, project_id, file):
            raise ConflictError("This upload's id has been used for something else. Make a new one.")
        return file.size, job
    if end > file.size:
        raise InputError(f"This part ends at byte {end:,}, but the size of {file.name} is {file.size:,}.")
    [progress] = uploads.begin(db, project_id, upload)
    if offset > progress.received:
        raise ConflictError(f"This part would leave a gap. Go on from offset {progress.received}.")
    with disk.disk_errors(file.name), uploads.open_at(project_id, file.id, offset) as stream:
        stream.write(part)
    received = max(progress.received, end)
    return received, uploads.finish(db, actor, project_id, job_id, upload) if received == file.size else None


def _is_for(job: Job, project_id: str, file: uploads.ChosenFile) -> bool:
    is_an_upload_here = (job.project_id, job.kind) == (project_id, JobKind.PREPARE)
    return is_an_upload_here and [each.size for each in PrepareOptions.of(job).files] == [file.size]
