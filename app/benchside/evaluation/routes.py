from typing import Annotated

from fastapi import APIRouter, Form, Response

from benchside.evaluation import service as evaluation
from benchside.evaluation.leaderboard import leaderboard
from benchside.jobs import service as jobs
from benchside.jobs.estimates import estimate
from benchside.jobs.models import JobKind
from benchside.projects import service as projects
from benchside.recordings import service as recordings
from benchside.web.access import Db, MyProject
from benchside.web.pages import ask_first, changed, render

router = APIRouter()
Text = Annotated[str, Form()]


@router.get("/projects/{project_id}/leaderboard")
def leaderboard_page(project: MyProject, db: Db) -> Response:
    return render(
        "evaluation/leaderboard.html",
        project=project,
        board=leaderboard(db, project.id),
        model=projects.model_for(project, "evaluate"),
        jobs=[job for job in jobs.needing_attention(db, project.id) if job.kind == JobKind.EVALUATE],
    )


@router.post("/projects/{project_id}/runs")
def evaluate(project: MyProject, db: Db, model: Text = "", confirmed: Text = "") -> Response:
    projects.choose_model(project, "evaluate", confirmed or model)
    answerer = projects.model_for(project, "evaluate")
    everything = recordings.Selection(project, recordings.of_project(db, project.id))
    options = evaluation.Evaluation(model=str(answerer))
    if answerer.hosted and not confirmed:
        cost = estimate(db, project.id, answerer, evaluation.planned_requests(db, everything, options))
        return ask_first(f"/projects/{project.id}/runs", answerer, "the questions and their options", cost)
    evaluation.start_run(db, everything, options)
    return changed()
