from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse

from benchside.transcripts import service as transcripts
from benchside.web.access import Db, MyRecording
from benchside.web.pages import changed

router = APIRouter()


@router.get("/recordings/{recording_id}/transcription")
def growth(recording: MyRecording) -> Response:
    """Changes whenever a transcription job adds lines or speakers."""
    return JSONResponse({"version": recording.transcript_version, "until": recording.transcribed_until})


@router.post("/recordings/{recording_id}/transcription")
def transcribe(recording: MyRecording, db: Db) -> Response:
    transcripts.start_transcribing(db, recording, transcripts.Transcription())
    return changed()
