from contextlib import suppress
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Body, Query, Request
from fastapi.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from benchside.recordings import chapters, disk, uploads
from benchside.web.access import Db, Me, OwnerProject

MAX_CHUNK_BYTES = 64 * 2**20

router = APIRouter()
chunks = APIRouter(max_body_size=MAX_CHUNK_BYTES)


@router.post("/projects/{project_id}/chapters")
def group(
    project: OwnerProject, names: Annotated[list[str], Body(embed=True, max_length=uploads.MOST_FILES)]
) -> list[chapters.ChapterGroup]:
    return chapters.group(names)


@router.post("/projects/{project_id}/uploads")
def begin(project: OwnerProject, upload: uploads.Upload, db: Db) -> list[uploads.UploadProgress]:
    return uploads.begin(db, project.id, upload)


@chunks.put("/projects/{project_id}/uploads/{upload_id}", status_code=204)
async def receive(
    project: OwnerProject, upload_id: UUID, offset: Annotated[int, Query(ge=0)], request: Request
) -> None:
    with (
        suppress(ClientDisconnect),
        disk.disk_errors("The upload"),
        uploads.open_at(project.id, upload_id, offset) as file,
    ):
        async for data in request.stream():
            await run_in_threadpool(file.write, data)


@router.delete("/projects/{project_id}/uploads/{upload_id}", status_code=204)
def cancel(project: OwnerProject, upload_id: UUID) -> None:
    uploads.cancel(project.id, upload_id)


@router.put("/projects/{project_id}/arrivals/{job_id}", status_code=204)
def finish(project: OwnerProject, job_id: UUID, upload: uploads.Upload, db: Db, me: Me) -> None:
    uploads.finish(db, me, project.id, str(job_id), upload)


router.include_router(chunks)
