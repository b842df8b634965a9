from typing import Annotated

from fastapi import APIRouter, Form, Response
from fastapi.responses import FileResponse, JSONResponse

from benchside.assignments import service as assignments
from benchside.transcripts import earlier, replacing
from benchside.transcripts import service as transcripts
from benchside.web.access import (
    Db,
    Me,
    MyRecording,
    OwnedRecording,
)
from benchside.web.pages import changed

router = APIRouter()


@router.get("/recordings/{recording_id}/transcription")
def growth(recording: MyRecording, db: Db, me: Me) -> Response:
    """Changes whenever a transcription job adds lines or speakers, or the asker is given another layer."""
    layer = assignments.layer_of(db, recording, me)
    return JSONResponse(
        {"version": recording.transcript_version, "until": recording.transcribed_until, "layer": layer}
    )


@router.post("/recordings/{recording_id}/transcription")
def transcribe(
    recording: OwnedRecording,
    db: Db,
    again: Annotated[bool, Form()] = False,
    language: Annotated[str, Form(max_length=20)] = "",
) -> Response:
    options = transcripts.Transcription(again=again and recording.transcript_version > 0, language=language)
    transcripts.start_transcribing(db, recording, options)
    return changed()


@router.get("/recordings/{recording_id}/transcripts/{name}")
def download_earlier(recording: OwnedRecording, name: str) -> Response:
    return FileResponse(earlier.named(recording, name).path, filename=f"{recording.name}_{name}")


@router.post("/recordings/{recording_id}/transcripts/{name}/restore")
def restore_earlier(recording: OwnedRecording, name: str, db: Db) -> Response:
    replacing.restore(db, recording, name)
    return Response(status_code=204, headers={"HX-Refresh": "true"})
