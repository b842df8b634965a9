from pathlib import Path

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse

from benchside.core.errors import NotFoundError
from benchside.core.paths import MediaFolder
from benchside.recordings import media
from benchside.web.access import Db, MemberRecording, WatchableRecording
from benchside.web.routes.uploads import router as uploads

router = APIRouter()
router.include_router(uploads)


@router.api_route("/recordings/{recording_id}/media", methods=["GET", "HEAD"])
def play(recording: WatchableRecording, db: Db) -> Response:
    path, media_type = media.playable(db, recording)
    return FileResponse(path, media_type=media_type)


@router.get("/recordings/{recording_id}/peaks")
def peaks(recording: MemberRecording) -> Response:
    path = MediaFolder.of(recording.id).peaks
    return _prepared(path, "application/octet-stream", f"{recording.name} has no sound to draw.")


@router.get("/recordings/{recording_id}/thumbnails")
def thumbnails(recording: MemberRecording) -> Response:
    path = MediaFolder.of(recording.id).thumbnails
    return _prepared(path, "image/jpeg", f"{recording.name} has no pictures to show.")


def _prepared(path: Path, media_type: str, otherwise: str) -> Response:
    if not path.is_file():
        raise NotFoundError(otherwise)
    return FileResponse(path, media_type=media_type)
