from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from benchside.core.settings import get_settings
from benchside.db.tables import EVALUATION_KINDS
from benchside.evaluation import form, hard_items, plans
from benchside.evaluation import service as evaluation
from benchside.evaluation.plans import MAX_REPEATS
from benchside.formats.conditions import FLAG_TITLES, VIDEO_ONLY
from benchside.jobs import service as jobs
from benchside.projects import service as projects
from benchside.prompts import sampling
from benchside.prompts.answer_requests import CONTEXT_SECONDS
from benchside.questions import service as questions
from benchside.recordings import service as recordings
from benchside.releases import service as releases
from benchside.tasks.registry import task_named
from benchside.web.access import Db, Me, OwnerProject
from benchside.web.pages import changed, dialog, render

router = APIRouter()


@router.get("/projects/{project_id}/runs")
def runs_page(request: Request, project: OwnerProject, db: Db, hard_by: str = "", task: str = "") -> Response:
    all_recordings = recordings.of_project(db, project.id)
    recording_ids = [each.id for each in all_recordings]
    tasks = plans.tasks_in(db, recording_ids)
    selected_task = task_named(task) if task else tasks[0]
    blind_models = hard_items.blind_models(db, project.id)
    blind_model = hard_by if hard_by in blind_models else next(iter(blind_models), "")
    return render(
        request,
        "evaluation/runs.html",
        project=project,
        accepted=questions.counts_by_state(db, project.id)["accepted"],
        recordings=all_recordings,
        tasks=tasks,
        task=selected_task,
        releases=releases.of_project(db, project.id),
        model=projects.model_for(project, "evaluate"),
        has_runner=get_settings().custom_runner is not None,
        judge=projects.model_for(project, "judge"),
        flags={flag: title for flag, title in FLAG_TITLES.items() if flag not in VIDEO_ONLY.flags},
        stages=[
            group
            for item_task, group in plans.tasks_and_groups_in(db, recording_ids)
            if selected_task.asks(item_task, group)
        ],
        context_seconds=CONTEXT_SECONDS,
        sampling=sampling,
        max_repeats=MAX_REPEATS,
        jobs=[
            job for job in jobs.recent(db, project.id) if job.kind in EVALUATION_KINDS and not job.dismissed
        ][:8],
        blind_models=blind_models,
        requested_hard_by=hard_by,
        hard_by=blind_model,
        hardness=hard_items.counts(db, project.id, blind_model) if blind_model else {},
    )


@router.post("/projects/{project_id}/runs")
def evaluate(
    project: OwnerProject, db: Db, me: Me, submitted: Annotated[form.EvaluationForm, Form()]
) -> Response:
    """If one model cannot answer under its conditions, none of the runs starts."""
    prepared = [evaluation.prepare(db, project, plan) for plan in form.plans_for(db, project, submitted)]
    if not submitted.confirmed and ((costs := form.costs(db, project, prepared)) or prepared[0].warnings):
        return dialog(
            "evaluation/confirm.html",
            project=project,
            costs=costs,
            fields=submitted.model_dump(exclude_defaults=True),
            sends=submitted.sends,
            warnings=prepared[0].warnings,
        )
    form.start(db, me, project, prepared)
    return changed()
