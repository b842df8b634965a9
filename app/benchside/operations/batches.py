"""Running every step that is ready, in order, for many recordings."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from sqlmodel import Session, col, select, update

from benchside.core.errors import BenchsideError, NotFoundError
from benchside.core.model_names import ModelName
from benchside.core.wording import counted
from benchside.db import advisory_lock
from benchside.db.tables import Account, Job, JobKind, JobState, Project, Recording
from benchside.operations import chains, pipeline, readiness
from benchside.operations.chains import Consent
from benchside.operations.readiness import (
    BATCH_STEPS,
    DEFAULT_STEPS,
    Choices,
    Decision,
    PassedOver,
    Readiness,
    Ready,
)
from benchside.operations.steps import STEPS, TITLES
from benchside.projects import activity
from benchside.projects.hosting import refuse_if_forbidden
from benchside.recordings.locks import lock_recordings
from benchside.recordings.service import in_name_order


@dataclass(frozen=True)
class PlannedStep:
    name: str
    model: ModelName  # the step's language or vision model, which not every run of it calls
    runs: list[tuple[Recording, Ready]]
    passed_over: dict[str, list[Recording]]  # by reason

    @property
    def title(self) -> str:
        return TITLES[self.name]

    @property
    def calls_model(self) -> bool:
        return any(ready.calls_model for _, ready in self.runs)

    @property
    def sends(self) -> str:
        """What leaves this machine, if anything."""
        return STEPS[self.name].sends if self.calls_model and self.model.hosted else ""


@dataclass(frozen=True)
class Plan:
    project: Project
    choices: Choices
    steps: list[PlannedStep]
    running: dict[str, list[Recording]]  # those left out altogether, by reason

    @property
    def recordings(self) -> list[Recording]:
        """Those for which something will run."""
        return list({each.id: each for step in self.steps for each, _ in step.runs}.values())

    @property
    def consents(self) -> list[str]:
        """One for each step that calls a model other than the built-in one. Starting must quote them all."""
        asking = (step for step in self.steps if step.calls_model and not step.model.builtin)
        return [f"{step.name} {step.model} {step.model.server}".strip() for step in asking]

    def is_covered_by(self, consents: Collection[str]) -> bool:
        return set(self.consents) <= set(consents)


def selected(db: Session, project: Project, recording_ids: Collection[str]) -> Sequence[Recording]:
    query = select(Recording).where(Recording.project_id == project.id, col(Recording.id).in_(recording_ids))
    recordings = in_name_order(db.exec(query))
    if len(recordings) < len(set(recording_ids)):
        raise NotFoundError("One of these recordings is no longer in the project. Select them again.")
    return recordings


def plan(
    db: Session,
    project: Project,
    recordings: Sequence[Recording],
    choices: Choices | None = None,
    *,
    screen: bool = False,
) -> Plan:
    """Work out what would run, and change nothing. `batch_estimates.of` says what it would take."""
    choices = choices or Choices(BATCH_STEPS if screen else DEFAULT_STEPS)
    steps = [PlannedStep(name, choices.model(project, name), [], defaultdict(list)) for name in choices.steps]
    refusals = {step.name: _refusal(db, project, step.model) for step in steps if step.name in STEPS}
    stopped, running = readiness.stopped_short(db, project.id), defaultdict(list)
    # A command waits for a job that is under way, and then decides.
    under_way = {} if choices.by_command else pipeline.under_way(db, project.id)
    for recording in recordings:
        current = under_way.get(recording.id, [])
        state = Readiness(db, project, recording, choices, stopped, {job.kind: Ready(0) for job in current})
        decisions = {} if _why_left_alone(current) else _decide_in_order(state, refusals)
        to_run = [name for name, decision in decisions.items() if isinstance(decision, Ready)]
        if reason := _why_left_alone(current, to_run):
            running[reason].append(recording)
            continue
        for step in steps:
            if isinstance(decision := decisions[step.name], Ready):
                step.runs.append((recording, decision))
            else:
                step.passed_over[decision.reason].append(recording)
    return Plan(project, choices, steps, running)


def start(db: Session, actor: Account, plan: Plan) -> list[Job]:
    """Return the job that each recording's chain begins with. One that is running already is left alone."""
    planned: dict[str, chains.Chain] = defaultdict(dict)
    for step in plan.steps:
        for recording, ready in step.runs:
            planned[recording.id][step.name] = Consent.to(step.model) if ready.calls_model else Consent()
    _lock(db, plan.project, list(planned))
    under_way, first_jobs = pipeline.under_way(db, plan.project.id), []
    for recording in plan.recordings:
        chain, current = planned[recording.id], under_way.get(recording.id, [])
        if _why_left_alone(current, list(chain)):
            continue
        for job in current:
            chains.attach(job, chain)
        if first := current[0] if current else pipeline.start_chain(db, plan.project, recording, chain):
            first_jobs.append(first)
    if first_jobs:
        count = counted(len(first_jobs), "recording")
        activity.log(db, actor, plan.project.id, "started the ready steps of", count)
    return first_jobs


def running(db: Session, project_id: str) -> list[str]:
    """The ids of the recordings that a batch is still taking through their steps."""
    under_way = pipeline.under_way(db, project_id)
    return [id_ for id_, current in under_way.items() if any(job.chain for job in current)]


def stop(db: Session, actor: Account, project: Project) -> None:
    recording_ids = running(db, project.id)
    _lock(db, project, recording_ids)
    # Read again, since a chain may have moved on to its next job before the lock was had.
    for current in pipeline.under_way(db, project.id).values():
        waiting = [job.id for job in current if job.state == JobState.QUEUED and job.attempt == 1]
        pipeline.stop_chain(db, current)
        # Only a job that had begun stays in view, since it may have stored part of its result.
        cancelled = update(Job).where(col(Job.id).in_(waiting), col(Job.state) == JobState.CANCELLED)
        db.exec(cancelled.values(dismissed=True))
    if recording_ids:
        activity.log(db, actor, project.id, "stopped the steps of", counted(len(recording_ids), "recording"))


def _lock(db: Session, project: Project, recording_ids: Collection[str]) -> None:
    """Wait for another owner's batch, and for any of these recordings' jobs that is just ending."""
    advisory_lock(db, f"{project.id} batch")
    lock_recordings(db, recording_ids)


def _decide_in_order(state: Readiness, refusals: Mapping[str, str | None]) -> dict[str, Decision]:
    decisions = {}
    for step in state.choices.steps:
        decision = PassedOver("Under way already.") if step in state.coming else state.decide(step)
        if isinstance(decision, Ready):
            if (refusal := refusals.get(step)) and _stores_model(step, decision):
                decision = PassedOver(refusal)
            else:
                state.coming[step] = decision
        decisions[step] = decision
    return decisions


def _why_left_alone(current: Sequence[Job], to_run: Sequence[str] = ()) -> str | None:
    """Otherwise the jobs under way, such as an upload's, become the start of the recording's chain."""
    if any(job.chain for job in current):
        return "Being taken through the steps already."
    if any(job.private for job in current):
        return "A command is running a step."
    if to_run and not all(pipeline.precedes(job.kind, to_run[0]) for job in current):
        return "A later step is under way. Run the others once it has ended."
    return None


def _stores_model(step: str, ready: Ready) -> bool:
    """Only a timeline falls back to the built-in model, where it has no use for the hosted one."""
    return ready.calls_model or step != JobKind.TIMELINE


def _refusal(db: Session, project: Project, model: ModelName) -> str | None:
    try:
        refuse_if_forbidden(db, project.id, model)
    except BenchsideError as error:
        return str(error)
    return None
