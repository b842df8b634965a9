from typing import Annotated

from fastapi import APIRouter, Form, Response

from benchside.jobs import limits, spending
from benchside.jobs import service as jobs
from benchside.jobs.summaries import summaries
from benchside.web.access import Db, Me, MyJob, MyProject
from benchside.web.pages import changed, redirect, render

router = APIRouter()
Text = Annotated[str, Form()]


@router.get("/projects/{project_id}/jobs")
def jobs_page(project: MyProject, db: Db, me: Me, limits_open: bool = False) -> Response:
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


@router.put("/projects/{project_id}/budget")
def set_budget(project: MyProject, db: Db, me: Me, budget: Text = "") -> Response:
    limits.require_owner(me)
    limits.set_budget(db, project.id, budget)
    return changed()


@router.post("/projects/{project_id}/limits")
def add_model(project: MyProject, db: Db, me: Me, model: Text = "") -> Response:
    limits.require_owner(me)
    limits.take_up(db, project.id, model)
    return redirect(f"/projects/{project.id}/jobs?limits_open=1")


@router.put("/projects/{project_id}/limits")
def set_terms(
    project: MyProject,
    db: Db,
    me: Me,
    model: Text = "",
    in_flight: Text = "",
    calls_a_minute: Text = "",
    tokens_a_minute: Text = "",
    input_price: Text = "",
    output_price: Text = "",
) -> Response:
    limits.require_owner(me)
    terms = limits.take_up(db, project.id, model)
    limits.set_limits(terms, in_flight, calls_a_minute, tokens_a_minute)
    limits.set_prices(terms, input_price, output_price)
    return changed()


@router.post("/jobs/{job_id}/cancel")
def cancel(job: MyJob, db: Db) -> Response:
    jobs.cancel(db, job)
    return changed()


@router.post("/jobs/{job_id}/retry")
def retry(job: MyJob) -> Response:
    jobs.retry(job)
    return changed()


@router.post("/jobs/{job_id}/dismiss")
def dismiss(job: MyJob) -> Response:
    jobs.dismiss(job)
    return changed()
