from fastapi import APIRouter
from pydantic import Field
from sqlmodel import Session

from benchside.api.access import Db, Me, OwnerProject
from benchside.api.jobs import Estimate, Job
from benchside.api.schemas import Body, Reply
from benchside.core.errors import ConflictError
from benchside.core.versions import version_of
from benchside.db.tables import Project
from benchside.operations import batch_estimates, batches
from benchside.recordings import service as recordings

router = APIRouter(tags=["Jobs"])


class Selection(Body):
    recording_ids: list[str] | None = Field(None, min_length=1, max_length=10_000)
    """The recordings to take through their steps. By default, all of the project's."""
    screen: bool = False
    """Whether to screen the drafts after writing them."""


class NewBatch(Selection):
    consent: str | None = None
    """The `consent` of the plan for the same recordings, if it has one."""


class PlannedStep(Reply):
    """One step of a plan."""

    name: str
    """The step, as `benchside run --steps` names it."""
    runs_with: str
    """The model that it would use."""
    sends: str
    """What would leave this machine. It is empty if nothing would."""
    recording_ids: list[str]
    """The recordings that it would run for."""
    passed_over: dict[str, str]
    """Why it would not run for each of the others, by recording id."""


class Plan(Reply):
    """What a batch would do."""

    steps: list[PlannedStep]
    """The steps, in the order in which they run."""
    estimate: Estimate | None
    """The calls to hosted models, or null if there would be none."""
    summary: str
    """The calls, cost and time, for a person to read."""
    consent: str | None
    """Send this back to start the batch. It is null if only built-in models would be used."""


class Batch(Reply):
    """The work that was started."""

    jobs: list[Job]
    """The first job of each recording. Each later step gets its job when the one before it ends."""


@router.post("/projects/{project_id}/batches/plan")
def plan_batch(project: OwnerProject, selection: Selection, db: Db) -> Plan:
    """Work out which steps are ready and what they would cost. Nothing is started."""
    plan, consent = _plan(db, project, selection)
    estimate = batch_estimates.of(db, plan)
    return Plan(
        steps=[_shown(plan, each) for each in estimate.steps],
        estimate=Estimate.model_validate(estimate.total) if estimate.total else None,
        summary=str(estimate),
        consent=consent,
    )


@router.post("/projects/{project_id}/batches", status_code=202)
def start_batch(project: OwnerProject, batch: NewBatch, db: Db, me: Me) -> Batch:
    """Run every step that is ready, in order. A failure for one recording does not hold up the others.

    Unless only built-in models would be used, get the plan first and send back its `consent`. The answer is
    409 without it, or if the recordings or the models have changed since. Steps under way are left alone.
    """
    plan, consent = _plan(db, project, batch)
    if consent and batch.consent != consent:
        raise ConflictError(
            f"This needs your consent. {batch_estimates.of(db, plan)} "
            "Get the plan for these recordings, and send back its `consent`."
        )
    return Batch(jobs=[Job.model_validate(job) for job in batches.start(db, me, plan)])


def _plan(db: Session, project: Project, selection: Selection) -> tuple[batches.Plan, str | None]:
    """The consent covers the recordings too, so that one recording's estimate cannot start a whole study."""
    ids = selection.recording_ids
    chosen = batches.selected(db, project, ids) if ids else recordings.of_project(db, project.id)
    plan = batches.plan(db, project, chosen, screen=selection.screen)
    agreed_to = [*plan.consents, *sorted(each.id for each in chosen)]
    return plan, version_of("\n".join(agreed_to)) if plan.consents else None


def _shown(plan: batches.Plan, estimate: batch_estimates.StepEstimate) -> PlannedStep:
    step = estimate.step
    left_out = [*plan.running.items(), *step.passed_over.items()]
    return PlannedStep(
        name=step.name,
        runs_with=estimate.runs_with,
        sends=step.sends,
        recording_ids=[recording.id for recording, _ in step.runs],
        passed_over={recording.id: reason for reason, group in left_out for recording in group},
    )
