from pathlib import PurePath
from uuid import UUID

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from starlette.requests import ClientDisconnect

from benchside.errors import InputError
from benchside.recordings import media
from benchside.recordings.service import tidy_name
from benchside.recordings.storage import incoming
from benchside.web.access import Db, MyProject, MyRecording
from benchside.wording import MAX_NAME, required

router = APIRouter()
uploads = APIRouter(max_body_size=media.MAX_UPLOAD_BYTES)


@uploads.put("/projects/{project_id}/uploads/{upload_id}", status_code=204)
async def upload(project: MyProject, upload_id: UUID, name: str, request: Request, db: Db) -> None:
    job_id, file_name = str(upload_id), required(name, "The file's name", 255)
    recording_name = tidy_name(PurePath(file_name).stem[:MAX_NAME])
    try:
        with media.receiving(job_id, file_name) as file:
            async for chunk in request.stream():
                await run_in_threadpool(file.write, chunk)
    except ClientDisconnect as error:
        raise InputError(f"{file_name} did not arrive whole. Upload it again.") from error
    arrival = media.Arrival(
        name=recording_name,
        file_name=file_name,
        fingerprint=media.fingerprint(incoming(job_id)),
        uploaded=True,
    )
    await run_in_threadpool(media.start_preparing, db, job_id, project.id, arrival)


@router.api_route("/recordings/{recording_id}/media", methods=["GET", "HEAD"])
def play(recording: MyRecording, db: Db) -> Response:
    path, media_type = media.playable(db, recording)
    return FileResponse(path, media_type=media_type)


router.include_router(uploads)
