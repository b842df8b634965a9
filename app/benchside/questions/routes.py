from fastapi import APIRouter, Response

from benchside.db import fetch
from benchside.projects import service as projects
from benchside.projects.models import Project
from benchside.questions import writing
from benchside.web.access import Db, MyRecording
from benchside.web.pages import changed

router = APIRouter()


@router.post("/recordings/{recording_id}/questions")
def generate(recording: MyRecording, db: Db) -> Response:
    writer = projects.model_for(fetch(db, Project, recording.project_id), "questions")
    writing.start_writing(db, recording, writing.Writing(model=str(writer)))
    return changed()
