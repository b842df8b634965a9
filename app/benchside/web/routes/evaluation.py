from typing import Annotated

from fastapi import APIRouter, Form, Response

from benchside.core.settings import get_settings
from benchside.core.wording import applicable
from benchside.db.tables import EVALUATION_KINDS
from benchside.evaluation import form, hard_items, plans
from benchside.evaluation import service as evaluation
from benchside.evaluation.plans import MOST_REPEATS
from benchside.formats.conditions import FLAGS
from benchside.jobs import service as jobs
from benchside.projects import service as projects
from benchside.prompts.answer_requests import CONTEXT_SECONDS
from benchside.questions import service as questions
from benchside.recordings import service as recordings
from benchside.releases import service as releases
from benchside.tasks.registry import task_named
from benchside.web.access import Db, Me, OwnerProject
from benchside.web.pages import changed, dialog, render

router = APIRouter()


@router.get("/projects/{project_id}/runs")
def runs_page(project: OwnerProject, db: Db, hard_by: str = "", task: str = "") -> Response:
    every = recordings.of_project(db, project.id)
    tasks = plans.tasks_in(db, [each.id for each in every])
    chosen = task_named(task) if task else tasks[0]
    filters = hard_items.blind_models(db, project.id)
    shown = hard_by if hard_by in filters else next(iter(filters), "")
    return render(
        "evaluation/runs.html",
        project=project,
        accepted=questions.counts_by_state(db, project.id)["accepted"],
        recordings=every,
        tasks=tasks,
        task=chosen,
        releases=releases.of_project(db, project.id),
        model=projects.model_for(project, "evaluate"),
        has_runner=get_settings().custom_runner is not None,
        judge=projects.model_for(project, "judge"),
        flags=FLAGS,
        stages=[
            group for of, group in plans.kinds_in(db, [each.id for each in every]) if chosen.asks(of, group)
        ],
        context_seconds=CONTEXT_SECONDS,
        most_repeats=MOST_REPEATS,
        jobs=[
            job for job in jobs.recent(db, project.id) if job.kind in EVALUATION_KINDS and not job.dismissed
        ][:8],
        filters=filters,
        chosen_filter=hard_by,
        hard_by=shown,
        hardness=hard_items.counts(db, project.id, shown) if shown else {},
    )


@router.post("/projects/{project_id}/runs")
def evaluate(
    project: OwnerProject, db: Db, me: Me, order: Annotated[form.EvaluationForm, Form()]
) -> Response:
    """One model that cannot serve its settings stops them all from starting."""
    exams = [evaluation.prepare(db, project, plan) for plan in form.plans_for(db, project, order)]
    if not order.confirmed and (costs := form.costs(db, project, exams)):
        sent, warnings = order.model_dump(exclude_defaults=True), applicable(exams[0].shortfall)
        return dialog(
            "evaluation/confirm.html",
            project=project,
            costs=costs,
            order=sent,
            sends=order.sends,
            warnings=warnings,
        )
    form.start(db, me, project, exams)
    return changed()
