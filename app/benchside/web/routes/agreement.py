from fastapi import APIRouter, Request, Response

from benchside.annotation import progress
from benchside.annotation.agreement import AgreementReport
from benchside.core.errors import NotFoundError
from benchside.db import fetch
from benchside.db.tables import Project
from benchside.formats.paper_tables import Table
from benchside.publishing.agreement_tables import METHOD, TABLES
from benchside.web.access import Db, ReviewerProject, ReviewerRecording
from benchside.web.pages import render
from benchside.web.table_files import TableFormat, download_table

router = APIRouter()


@router.get("/projects/{project_id}/agreement")
def project_agreement_page(request: Request, project: ReviewerProject, db: Db) -> Response:
    report = AgreementReport.of(db, project.id, progress.of_project(db, project.id))
    return render(
        request, "agreement/agreement.html", project=project, recording=None, report=report, method=METHOD
    )


@router.get("/recordings/{recording_id}/agreement")
def recording_agreement_page(request: Request, recording: ReviewerRecording, db: Db) -> Response:
    project = fetch(db, Project, recording.project_id)
    report = AgreementReport.of(db, project.id, [progress.of_recording(db, recording)])
    return render(
        request,
        "agreement/agreement.html",
        project=project,
        recording=recording,
        report=report,
        method=METHOD,
    )


@router.get("/projects/{project_id}/agreement/{name}")
def download_project_agreement(
    project: ReviewerProject, db: Db, name: str, format: TableFormat = "csv"
) -> Response:
    report = AgreementReport.of(db, project.id, progress.of_project(db, project.id))
    return download_table(_table(report, name), project.name, format)


@router.get("/recordings/{recording_id}/agreement/{name}")
def download_recording_agreement(
    recording: ReviewerRecording, db: Db, name: str, format: TableFormat = "csv"
) -> Response:
    report = AgreementReport.of(db, recording.project_id, [progress.of_recording(db, recording)])
    return download_table(_table(report, name), recording.name, format)


def _table(report: AgreementReport, name: str) -> Table:
    if name not in TABLES:
        raise NotFoundError(f"There is no such table. Choose from {', '.join(TABLES)}.")
    return TABLES[name](report)
