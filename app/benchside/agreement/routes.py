from fastapi import APIRouter, Response
from sqlmodel import Session

from benchside.agreement.report import Report
from benchside.assignments import progress
from benchside.assignments.progress import Progress
from benchside.db import fetch
from benchside.projects.models import Project
from benchside.recordings.models import Recording
from benchside.web.access import Db, ReviewedProject, ReviewedRecording
from benchside.web.pages import render

router = APIRouter()


@router.get("/projects/{project_id}/agreement")
def project_agreement(project: ReviewedProject, db: Db) -> Response:
    return _page(db, project, None, progress.of_project(db, project.id))


@router.get("/recordings/{recording_id}/agreement")
def recording_agreement(recording: ReviewedRecording, db: Db) -> Response:
    project = fetch(db, Project, recording.project_id)
    return _page(db, project, recording, [progress.of_recording(db, recording)])


def _page(db: Session, project: Project, recording: Recording | None, chosen: list[Progress]) -> Response:
    report = Report.of(db, project.id, chosen)
    return render("agreement/agreement.html", project=project, recording=recording, report=report)
