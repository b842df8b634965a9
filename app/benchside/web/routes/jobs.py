from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response

from benchside.db.tables import Project
from benchside.jobs import limits, spending
from benchside.jobs import service as jobs
from benchside.jobs.summaries import summaries
from benchside.operations import batches, pipeline, retries
from benchside.web.access import Db, Me, OwnerJob, OwnerProject, server_owner
from benchside.web.forms import FormText
from benchside.web.pages import changed, confirm_cost, dialog, redirect, render
from benchside.web.urls import url_for

router = APIRouter()
SERVER_WIDE = [Depends(server_owner)]


@router.get("/projects/{project_id}/jobs")
def jobs_page(request: Request, project: OwnerProject, db: Db, limits_open: bool = False) -> Response:
    if limits_open:
        return _to_budget(project)
    recent = jobs.recent(db, project.id)
    return render(
        request,
        "jobs/list.html",
        project=project,
        jobs=recent,
        batch_size=len(batches.running(db, project.id)),
        summaries=summaries(db, recent),
        models=limits.of_project(db, project),
        budget=spending.budget_of(db, project.id),
        spent=spending.spent(db, project.id),
        dollars=spending.format_dollars,
    )


@router.put("/projects/{project_id}/budget", dependencies=SERVER_WIDE)
def set_budget(project: OwnerProject, db: Db, me: Me, budget: FormText = "") -> Response:
    limits.set_budget(db, me, project.id, budget)
    return changed()


@router.post("/projects/{project_id}/limits", dependencies=SERVER_WIDE)
def add_model_limits(project: OwnerProject, db: Db, me: Me, model: FormText = "") -> Response:
    limits.add_model_for(db, me, project.id, model)
    return _to_budget(project)


@router.put("/projects/{project_id}/limits", dependencies=SERVER_WIDE)
def set_model_limits(
    project: OwnerProject, db: Db, me: Me, form: Annotated[limits.LimitsForm, Form()]
) -> Response:
    limits.change(db, me, project.id, form)
    return changed()


@router.post("/jobs/{job_id}/cancel")
def cancel_job(job: OwnerJob, db: Db, me: Me) -> Response:
    pipeline.cancel(db, me, job)
    return changed()


@router.post("/jobs/{job_id}/retry")
def retry_job(job: OwnerJob, db: Db, me: Me, confirmed: FormText = "") -> Response:
    asked, url = retries.retry(db, me, job, confirmed), url_for("retry_job", job_id=job.id)
    if isinstance(asked, retries.Moved):
        return dialog("jobs/confirm_server.html", url=url, moved=asked)
    if asked:
        return confirm_cost(db, job.project_id, url, asked.model, asked.sends, asked.requests)
    return changed()


@router.post("/jobs/{job_id}/dismiss")
def dismiss_job(job: OwnerJob, db: Db, me: Me) -> Response:
    jobs.dismiss(db, me, job)
    return changed()


def _to_budget(project: Project) -> Response:
    return redirect(url_for("settings_page", project_id=project.id) + "#budget")
