from contextlib import suppress
from pathlib import Path
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Body, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from starlette.requests import ClientDisconnect

from benchside.core.errors import NotFoundError
from benchside.core.paths import MediaFolder
from benchside.recordings import chapters, disk, media, tracks, uploads, waveform
from benchside.recordings.uploads import MAX_CHUNK_BYTES
from benchside.web.access import Db, Me, MemberRecording, OwnerProject, WatchableRecording

router = APIRouter()


@router.api_route("/recordings/{recording_id}/media", methods=["GET", "HEAD"])
def recording_media(recording: WatchableRecording, db: Db) -> Response:
    path, media_type = media.playable(db, recording)
    return FileResponse(path, media_type=media_type)


@router.get("/recordings/{recording_id}/peaks")
def recording_peaks(recording: WatchableRecording, db: Db, heard: bool = False) -> Response:
    """The main track's, or with `heard` those of the chosen sound."""
    if heard and (peaks := waveform.heard_peaks(db, recording)):
        return Response(peaks, media_type="application/octet-stream")
    path = MediaFolder.of(recording.id).peaks
    return _media_file(path, "application/octet-stream", f"{recording.name} has no sound to draw.")


@router.get("/recordings/{recording_id}/thumbnails")
def recording_thumbnails(recording: WatchableRecording) -> Response:
    path = MediaFolder.of(recording.id).thumbnails
    return _media_file(path, "image/jpeg", f"{recording.name} has no pictures to show.")


@router.api_route("/recordings/{recording_id}/tracks/{track_id}/media", methods=["GET", "HEAD"])
def track_media(recording: WatchableRecording, track_id: str, db: Db) -> Response:
    path, media_type = tracks.playable(db, tracks.get(db, recording, track_id))
    return FileResponse(path, media_type=media_type)


@router.get("/recordings/{recording_id}/tracks/{track_id}/peaks")
def track_peaks(recording: MemberRecording, track_id: str, db: Db) -> Response:
    track = tracks.get(db, recording, track_id)
    return _media_file(track.folder.peaks, "application/octet-stream", f"{track.name} has no sound to draw.")


@router.post("/projects/{project_id}/chapters")
def group_chapters(
    project: OwnerProject, names: Annotated[list[str], Body(embed=True, max_length=uploads.MAX_FILES)]
) -> list[chapters.ChapterGroup]:
    return chapters.group(names)


@router.get("/projects/{project_id}/upload-targets")
def upload_targets(project: OwnerProject, db: Db) -> list[uploads.UploadTarget]:
    return uploads.targets(db, project.id)


@router.post("/projects/{project_id}/uploads")
def begin_upload(project: OwnerProject, upload: uploads.Upload, db: Db) -> list[uploads.UploadProgress]:
    return uploads.begin(db, project.id, upload)


@router.put("/projects/{project_id}/uploads/{upload_id}", status_code=204, max_body_size=MAX_CHUNK_BYTES)
async def receive_chunk(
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
def cancel_upload(project: OwnerProject, upload_id: UUID) -> None:
    uploads.cancel(project.id, upload_id)


@router.put("/projects/{project_id}/arrivals/{job_id}", status_code=204)
def finish_upload(project: OwnerProject, job_id: UUID, upload: uploads.Upload, db: Db, me: Me) -> None:
    uploads.finish(db, me, project.id, str(job_id), upload)


def _media_file(path: Path, media_type: str, missing_message: str) -> Response:
    if not path.is_file():
        raise NotFoundError(missing_message)
    return FileResponse(path, media_type=media_type)
