from typing import TypeVar

from fastapi import APIRouter
from pydantic import Field
from sqlmodel import Session

from benchside.analysis.items import CHOICE_TASK
from benchside.api import conditions
from benchside.api.access import Db, Me, OwnerProject
from benchside.api.jobs import Estimate, Job
from benchside.api.model_names import OfferedModel
from benchside.api.routes import runs
from benchside.api.schemas import Body, Reply
from benchside.core.errors import ConflictError, NotFoundError
from benchside.core.model_names import ModelName
from benchside.core.versions import version_of
from benchside.db import tables
from benchside.evaluation import form, plans
from benchside.evaluation import service as evaluation
from benchside.evaluation.prepared_plans import PreparedPlan
from benchside.jobs.estimates import CostEstimate

router = APIRouter(tags=runs.router.tags)

_ProjectRow = TypeVar("_ProjectRow", tables.Release, tables.Recording)


class Evaluation(Body):
    model: OfferedModel
    conditions: list[str] = Field(min_length=1, max_length=20)
    """A run is made in each of them: `blind`, `video_only`, `text_only`, `full_context` or `default`."""
    release_id: str | None = None
    """By default the items are those that are accepted now."""
    task: str = CHOICE_TASK
    """`choice`, `open`, or an imported benchmark's task."""
    judge: OfferedModel | None = None
    """The model that marks open answers."""
    recording_id: str | None = None
    """Only this recording's items."""
    stage: str = ""
    """Only this stage."""
    limit: int | None = Field(None, ge=1)
    """Only so many items, for a trial."""
    repeats: int = Field(1, ge=1, le=plans.MAX_REPEATS)
    """How many runs to make in each condition."""
    temperature: float = Field(0, ge=0, le=2)
    """The temperature to ask for."""
    circular: bool = False
    """Asks each item under every rotation of its options."""


class NewEvaluation(Evaluation):
    consent: str | None = None
    """The `consent` of this evaluation's plan. Without it, nothing is sent to a hosted model."""


class EvaluationPlan(Reply):
    """What an evaluation would send and cost."""

    estimates: dict[str, Estimate]
    """For each hosted model that would be called, by its name."""
    summary: str
    """Where the calls go, what they hold and what they cost, for a person to read."""
    warnings: list[str]
    """Which items are left out, or will count as failed."""
    consent: str | None
    """Send this back to start. It is null if no hosted model would be called."""


class StartedEvaluation(Reply):
    """An evaluation that is queued or under way."""

    job: Job
    """The job that carries out the runs."""
    runs: list[runs.Run]
    """One for each condition and repeat."""
    warnings: list[str]
    """Which items are left out, or will count as failed."""


@router.post("/projects/{project_id}/runs/plan")
def plan_runs(project: OwnerProject, body: Evaluation, db: Db) -> EvaluationPlan:
    """Work out what an evaluation would send and cost. Nothing is started. This is for owners."""
    return _plan(db, project, body)[1]


@router.post("/projects/{project_id}/runs", status_code=202)
def start_runs(project: OwnerProject, body: NewEvaluation, db: Db, me: Me) -> StartedEvaluation:
    """Start an evaluation. If the same work is under way or stopped short, that job goes on instead.

    For a hosted model, get the plan first and send back its `consent`. The answer is 409 without it, or if
    the servers, the calls or their size have changed since. This is for owners.
    """
    prepared, plan = _plan(db, project, body)
    if plan.consent and body.consent != plan.consent:
        raise ConflictError(
            f"This needs your consent. {plan.summary} Get the plan, and send back its `consent`."
        )
    [job] = form.start(db, me, project, [prepared])
    started = runs.shown(db, evaluation.runs_of(db, job.id))
    return StartedEvaluation(job=Job.model_validate(job), runs=started, warnings=plan.warnings)


def _plan(db: Session, project: tables.Project, body: Evaluation) -> tuple[PreparedPlan, EvaluationPlan]:
    wanted = _form(db, project, body)
    [prepared] = [evaluation.prepare(db, project, each) for each in form.plans_for(db, project, wanted)]
    costs = form.costs(db, project, [prepared])
    sizes = " ".join(f"{model.label} at {model.server}: {cost}" for model, cost in costs.items())
    return prepared, EvaluationPlan(
        estimates={str(model): Estimate.model_validate(cost) for model, cost in costs.items()},
        summary=f"This sends {wanted.sends}. {sizes}" if costs else "No hosted model is called.",
        warnings=prepared.warnings,
        consent=_consent(prepared, costs) if costs else None,
    )


def _form(db: Session, project: tables.Project, body: Evaluation) -> form.EvaluationForm:
    if body.recording_id:
        _in_project(db, project, tables.Recording, body.recording_id)
    return form.EvaluationForm(
        **body.model_dump(include={"task", "stage", "limit", "repeats", "temperature", "circular"}),
        model=[body.model],
        judge=body.judge or "",
        setting=[str(conditions.named(name)) for name in body.conditions],
        release=_in_project(db, project, tables.Release, body.release_id).name if body.release_id else "",
        recording=body.recording_id or "",
    )


def _in_project(db: Session, project: tables.Project, table: type[_ProjectRow], row_id: str) -> _ProjectRow:
    if (row := db.get(table, row_id)) is None or row.project_id != project.id:
        raise NotFoundError(f"There is no such {table.__name__.lower()} in this project.")
    return row


def _consent(prepared: PreparedPlan, costs: dict[ModelName, CostEstimate]) -> str:
    """Output is left out, since its estimate moves with every reply that another job gets."""
    sent = [(str(model), model.server, cost.calls, cost.input_tokens) for model, cost in costs.items()]
    return version_of(repr((sent, [each.setting for each in prepared.plan.sittings])))
