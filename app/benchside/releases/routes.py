from urllib.parse import quote

from fastapi import APIRouter, Response

from benchside.releases import export
from benchside.web.access import Db, MyRecording

router = APIRouter()


@router.get("/recordings/{recording_id}/export")
def download(recording: MyRecording, db: Db) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(recording.name, safe='')}.zip"
    return Response(
        export.archive(db, recording),
        media_type="application/zip",
        headers={"Content-Disposition": disposition},
    )
