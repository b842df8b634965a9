from urllib.parse import quote

from fastapi import APIRouter, Response

from benchside.formats.interview import FILE_NAME as INTERVIEW_FILE
from benchside.releases import export, folder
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


@router.get("/recordings/{recording_id}/passages")
def download_passages(recording: MyRecording, db: Db) -> Response:
    return Response(
        folder.interview_file(db, recording),
        media_type="application/json",
        headers={"Content-Disposition": f"attachment; filename={INTERVIEW_FILE}"},
    )
