from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Path, Query

from benchside.api.access import Db, Me, OwnerProject
from benchside.api.files import TAKES_A_FILE, FileBody
from benchside.api.jobs import Job
from benchside.api.schemas import Reply
from benchside.recordings import single_uploads
from benchside.recordings.uploads import MAX_CHUNK_BYTES, MAX_SPEAKERS, Upload

router = APIRouter(tags=["Recordings"])


class UploadProgress(Reply):
    """How far an upload has come."""

    received: int
    """How many of the file's bytes are here. It is the `offset` of the next part."""
    job: Job | None
    """Once the file is whole, the job that makes a recording of it."""


@router.put(
    "/projects/{project_id}/uploads/{upload_id}", max_body_size=MAX_CHUNK_BYTES, openapi_extra=TAKES_A_FILE
)
def upload_recording(
    project: OwnerProject,
    part: FileBody,
    db: Db,
    me: Me,
    upload_id: Annotated[UUID, Path(description="A UUID that you make, one for each file.")],
    filename: Annotated[str, Query(min_length=1, max_length=255, description="The file's name.")],
    size: Annotated[int, Query(ge=1, lt=2**63, description="The whole file's size in bytes.")],
    offset: Annotated[int, Query(ge=0, description="Where in the file this part begins.")] = 0,
    name: Annotated[str | None, Query(description="The recording's name. By default, the file's.")] = None,
    speakers: Annotated[
        int | None, Query(ge=1, le=MAX_SPEAKERS, description="How many people speak, if you know.")
    ] = None,
) -> UploadProgress:
    """Send a video or a sound file, in parts of at most 64 MiB. A small file takes one request.

    Send each part with the same `upload_id`, `filename` and `size`, until the reply has a `job`. Any part may
    be sent again, and an empty body asks where to go on from. A file that is left unfinished is kept for
    three days.

    As on the pages, the recording then goes on towards its timeline, as far as it can without a hosted model.
    """
    file = single_uploads.SentFile(name=filename, size=size, upload_id=upload_id)
    upload = Upload(files=[file], name=name, speakers=speakers)
    received, job = single_uploads.receive(db, me, project.id, str(upload_id), upload, offset, part)
    return UploadProgress(received=received, job=Job.model_validate(job) if job else None)
