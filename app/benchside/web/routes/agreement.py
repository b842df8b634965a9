from fastapi import APIRouter, Response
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
def project_agreement(project: ReviewerProject, db: Db) -> Response:
    return _page(db, project, None, progress.of_project(db, project.id))


@router.get("/recordings/{recording_id}/agreement")
def recording_agreement(recording: ReviewerRecording, db: Db) -> Response:
    project = fetch(db, Project, recording.project_id)
    return _page(db, project, recording, [progress.of_recording(db, recording)])


def _page(
    db: Session, project: Project, recording: Recording | None, chosen: list[LabellingProgress]
) -> Response:
    report = AgreementReport.of(db, project.id, chosen)
    return render("agreement/agreement.html", project=project, recording=recording, report=report)
