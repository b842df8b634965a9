from fastapi import APIRouter, Request, Response
from sqlmodel import Session

from benchside.annotation import progress
from benchside.annotation.agreement import AgreementReport
from benchside.annotation.progress import LabellingProgress
from benchside.db import fetch
from benchside.db.tables import Project, Recording
from benchside.web.access import Db, ReviewerProject, ReviewerRecording
from benchside.web.pages import render

router = APIRouter()


@router.get("/projects/{project_id}/agreement")
def project_agreement_page(request: Request, project: ReviewerProject, db: Db) -> Response:
    return _render_report(request, db, project, None, progress.of_project(db, project.id))


@router.get("/recordings/{recording_id}/agreement")
def recording_agreement_page(request: Request, recording: ReviewerRecording, db: Db) -> Response:
    project = fetch(db, Project, recording.project_id)
    return _render_report(request, db, project, recording, [progress.of_recording(db, recording)])


def _render_report(
    request: Request,
    db: Session,
    project: Project,
    recording: Recording | None,
    recordings: list[LabellingProgress],
) -> Response:
    report = AgreementReport.of(db, project.id, recordings)
    return render(request, "agreement/agreement.html", project=project, recording=recording, report=report)
