from typing import Annotated

from fastapi import APIRouter, Form, Response

from benchside.analysis.items import STAGES
from benchside.analysis.settings import FLAGS, TITLES
from benchside.evaluation import hardness, launching
from benchside.evaluation import service as evaluation
from benchside.evaluation.plans import MOST_REPEATS
from benchside.jobs import service as jobs
from benchside.jobs.estimates import estimate
from benchside.jobs.models import JobKind
from benchside.model_names import ModelName
from benchside.projects import service as projects
from benchside.prompts.request import MOST_FRAMES
from benchside.questions import service as questions
from benchside.recordings import service as recordings
from benchside.releases import service as releases
from benchside.settings import get_settings
from benchside.web.access import (
    Db,
    OwnedProject,
)
from benchside.web.pages import changed, dialog, render
from benchside.web.visits import visit

router = APIRouter()


@router.get("/projects/{project_id}/runs")
def runs_page(project: OwnedProject, db: Db, hard_by: str = "") -> Response:
    filters = hardness.filters(db, project.id)
    shown = hard_by if hard_by in filters else next(iter(filters), "")
    return render(
        "evaluation/runs.html",
        project=project,
        accepted=questions.counts_by_state(db, project.id)["accepted"],
        recordings=recordings.of_project(db, project.id),
        releases=releases.of_project(db, project.id),
        model=projects.model_for(project, "evaluate"),
        has_runner=get_settings().custom_runner is not None,
        settings=TITLES,
        flags=FLAGS,
        stages=STAGES,
        frames=MOST_FRAMES,
        most_repeats=MOST_REPEATS,
        jobs=[
            job for job in jobs.recent(db, project.id) if job.kind == JobKind.EVALUATE and not job.dismissed
        ][:8],
        filters=filters,
        chosen_filter=hard_by,
        hard_by=shown,
        hardness=hardness.counts(db, project.id, shown) if shown else {},
    )


@router.post("/projects/{project_id}/runs")
def evaluate(project: OwnedProject, db: Db, order: Annotated[launching.Order, Form()]) -> Response:
    """One model that cannot serve its settings stops them all from starting."""
    exams = [evaluation.prepare(db, project, plan) for plan in launching.plans_for(db, project, order)]
    models = [ModelName.parse(exam.plan.model) for exam in exams]
    if not order.confirmed and any(model.hosted for model in models):
        costs = {
            model: estimate(db, project.id, model, exam.requests())
            for model, exam in zip(models, exams, strict=True)
            if model.hosted
        }
        visit().changed_nothing = True
        sent = order.model_dump(exclude_defaults=True)
        return dialog("evaluation/confirm.html", project=project, costs=costs, order=sent, sends=order.sends)
    projects.choose_model(project, "evaluate", str(models[0]))
    for exam in exams:
        evaluation.start(db, project.id, exam)
    return changed()
