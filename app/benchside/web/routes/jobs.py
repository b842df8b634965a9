from typing import Annotated

from fastapi import APIRouter, Depends, Form, Response

from benchside.jobs import limits, spending
from benchside.jobs import service as jobs
from benchside.jobs.summaries import summaries
from benchside.web.access import Db, Me, OwnerJob, OwnerProject, server_owner
from benchside.web.pages import changed, redirect, render

router = APIRouter()
Text = Annotated[str, Form()]
SERVER_WIDE = [Depends(server_owner)]


@router.get("/projects/{project_id}/jobs")
def jobs_page(project: OwnerProject, db: Db, me: Me, limits_open: bool = False) -> Response:
    recent = jobs.recent(db, project.id)
    return render(
        "jobs/list.html",
        project=project,
        jobs=recent,
        summaries=summaries(db, recent),
        models=limits.of_project(db, project),
        budget=spending.budget_of(db, project.id),
        spent=spending.spent(db, project.id),
        may_edit=me.is_owner,
        limits_open=limits_open,
        dollars=spending.dollars,
    )


@router.put("/projects/{project_id}/budget", dependencies=SERVER_WIDE)
def set_budget(project: OwnerProject, db: Db, budget: Text = "") -> Response:
    limits.set_budget(db, project.id, budget)
    return changed()


@router.post("/projects/{project_id}/limits", dependencies=SERVER_WIDE)
def add_model(project: OwnerProject, db: Db, model: Text = "") -> Response:
    limits.add_model(db, project.id, model)
    return redirect(f"/projects/{project.id}/jobs?limits_open=1")


@router.put("/projects/{project_id}/limits", dependencies=SERVER_WIDE)
def set_terms(
    project: OwnerProject,
    db: Db,
    model: Text = "",
    in_flight: Text = "",
    calls_a_minute: Text = "",
    tokens_a_minute: Text = "",
    input_price: Text = "",
    output_price: Text = "",
) -> Response:
    terms = limits.add_model(db, project.id, model)
    limits.set_limits(terms, in_flight, calls_a_minute, tokens_a_minute)
    limits.set_prices(terms, input_price, output_price)
    return changed()


@router.post("/jobs/{job_id}/cancel")
def cancel(job: OwnerJob, db: Db) -> Response:
    jobs.cancel(db, job)
    return changed()


@router.post("/jobs/{job_id}/retry")
def retry(job: OwnerJob) -> Response:
    jobs.retry(job)
    return changed()


@router.post("/jobs/{job_id}/dismiss")
def dismiss(job: OwnerJob) -> Response:
    jobs.dismiss(job)
    return changed()
