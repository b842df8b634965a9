from typing import Annotated

from fastapi import APIRouter, Form, Response
from fastapi.responses import FileResponse, JSONResponse

from benchside.annotation import assignments, transcript_replacement
from benchside.annotation.transcripts import service as transcripts
from benchside.annotation.transcripts import versions
from benchside.annotation.transcripts.options import TranscribeOptions
from benchside.web.access import Db, Me, MemberRecording, OwnerRecording
from benchside.web.pages import changed

router = APIRouter()


@router.get("/recordings/{recording_id}/transcription")
def growth(recording: MemberRecording, db: Db, me: Me) -> Response:
    """Changes whenever a transcription job adds lines or speakers, or the asker is given another layer."""
    layer = assignments.layer_of(db, recording, me)
    return JSONResponse(
        {"version": recording.transcript_version, "until": recording.transcribed_until, "layer": layer}
    )


@router.post("/recordings/{recording_id}/transcription")
def transcribe(
    recording: OwnerRecording,
    db: Db,
    me: Me,
    again: Annotated[bool, Form()] = False,
    language: Annotated[str, Form(max_length=20)] = "",
) -> Response:
    options = TranscribeOptions(again=again and recording.transcript_version > 0, language=language)
    transcripts.start_transcribing_for(db, me, recording, options)
    return changed()


@router.get("/recordings/{recording_id}/transcripts/{name}")
def download_earlier(recording: OwnerRecording, name: str) -> Response:
    return FileResponse(versions.named(recording, name).path, filename=f"{recording.name}_{name}")


@router.post("/recordings/{recording_id}/transcripts/{name}/restore")
def restore_earlier(recording: OwnerRecording, name: str, db: Db, me: Me) -> Response:
    transcript_replacement.restore(db, me, recording, name)
    return Response(status_code=204, headers={"HX-Refresh": "true"})
