from fastapi import APIRouter, Request, Response

from benchside.annotation import progress
from benchside.annotation.agreement import AgreementReport
from benchside.db import fetch
from benchside.db.tables import Project
from benchside.web.access import Db, ReviewerProject, ReviewerRecording
from benchside.web.pages import render

router = APIRouter()


@router.get("/projects/{project_id}/agreement")
def project_agreement_page(request: Request, project: ReviewerProject, db: Db) -> Response:
    report = AgreementReport.of(db, project.id, progress.of_project(db, project.id))
    return render(request, "agreement/agreement.html", project=project, recording=None, report=report)


@router.get("/recordings/{recording_id}/agreement")
def recording_agreement_page(request: Request, recording: ReviewerRecording, db: Db) -> Response:
    project = fetch(db, Project, recording.project_id)
    report = AgreementReport.of(db, project.id, [progress.of_recording(db, recording)])
    return render(request, "agreement/agreement.html", project=project, recording=recording, report=report)
