"""The calls, cost and time of a plan. A few recordings' requests are built, and stand for the rest."""

from dataclasses import dataclass
from math import ceil

from sqlmodel import Session

from benchside.core.model_names import ModelName
from benchside.core.wording import applicable, counted
from benchside.db.tables import JobKind, Recording
from benchside.jobs import estimates, spending
from benchside.jobs.estimates import CostEstimate
from benchside.operations import typical_requests
from benchside.operations.batches import Plan, PlannedStep
from benchside.operations.readiness import Readiness, Ready
from benchside.prompts.request import Request

SAMPLE_SECONDS = 3 * 3600
SAMPLE_ITEMS = 100
CALL_SECONDS = 10
CALLS_AT_ONCE = 16
# Guesses for a CPU: seconds of work for each second of recording, or for each item.
LOCAL_SECONDS: dict[str, float] = {
    JobKind.TRANSCRIBE: 0.4,
    JobKind.SUGGEST: 0.005,
    JobKind.SCENES: 0.02,
    JobKind.STATES: 0.3,
    JobKind.TIMELINE: 0.001,
    JobKind.QUESTIONS: 15,
    JobKind.SCREEN: 10,
}
_OF_ITEMS = (JobKind.QUESTIONS, JobKind.SCREEN)


@dataclass(frozen=True)
class StepEstimate:
    step: PlannedStep
    runs_with: str
    cost: CostEstimate | None  # of the calls to a hosted model
    seconds: float
    rough: bool  # the calls are worked out from lengths, or from some of the recordings

    @property
    def time(self) -> str:
        return _time(self.seconds)


@dataclass(frozen=True)
class BatchEstimate:
    steps: list[StepEstimate]
    total: CostEstimate | None  # none if nothing is sent to a hosted model
    seconds: float

    @property
    def destinations(self) -> dict[str, list[PlannedStep]]:
        """The steps that send something, by where it goes."""
        found: dict[str, list[PlannedStep]] = {}
        for each in self.steps:
            if each.step.sends:
                model = each.step.model
                found.setdefault(f"{model.label} at {model.server}", []).append(each.step)
        return found

    def __str__(self) -> str:
        size = str(self.total) if self.total else "No hosted model is called."
        is_rough = any(each.rough for each in self.steps)
        return " ".join(
            applicable(
                size,
                f"It may take {_time(self.seconds)}, as a rough guess.",
                is_rough and "Rough counts of calls come from the recordings’ lengths, or from a sample.",
            )
        )


def of(db: Session, plan: Plan) -> BatchEstimate:
    steps = [_of_step(db, plan, step) for step in plan.steps]
    costs = [each.cost for each in steps if each.cost]
    return BatchEstimate(
        steps, estimates.total(costs) if costs else None, sum(each.seconds for each in steps)
    )


def _of_step(db: Session, plan: Plan, step: PlannedStep) -> StepEstimate:
    hosted = [(each, ready) for each, ready in step.runs if ready.calls_model and step.model.hosted]
    local_size = sum(ready.size for _, ready in step.runs) - sum(ready.size for _, ready in hosted)
    seconds, costs, rough = local_size * LOCAL_SECONDS[step.name], [], False
    for lacks_inputs in (False, True):
        if group := [(each, ready) for each, ready in hosted if ready.rough == lacks_inputs]:
            requests, scale = _sample(db, plan, step, group)
            costs.append(estimates.estimate(db, plan.project.id, step.model, requests).times(scale))
            rough = rough or lacks_inputs or scale != 1
    cost = estimates.total(costs) if costs else None
    seconds += _hosted_seconds(db, step.model, cost) if cost else 0
    return StepEstimate(step, _runs_with(plan, step), cost, seconds, rough)


def _runs_with(plan: Plan, step: PlannedStep) -> str:
    if step.name == JobKind.TRANSCRIBE:
        return f"Whisper {plan.choices.transcription.model}"
    if not step.calls_model and step.name != JobKind.SUGGEST:
        return "No model"
    return "The built-in model" if step.model.builtin else step.model.label


def _sample(
    db: Session, plan: Plan, step: PlannedStep, runs: list[tuple[Recording, Ready]]
) -> tuple[list[Request], float]:
    """Return some of the requests, and how many times as much work there is in all."""
    enough = SAMPLE_ITEMS if step.name in _OF_ITEMS else SAMPLE_SECONDS
    requests: list[Request] = []
    covered = 0.0
    # Ids are random, so their order favours no part of the study.
    for recording, ready in sorted(runs, key=lambda run: run[0].id):
        if covered >= enough:
            return requests, sum(ready.size for _, ready in runs) / covered
        made, size = _requests(db, plan, step, recording, ready)
        requests += made
        covered += size
    return requests, sum(ready.size for _, ready in runs) / covered if covered else 1


def _requests(
    db: Session, plan: Plan, step: PlannedStep, recording: Recording, ready: Ready
) -> tuple[list[Request], float]:
    """Return requests of the step, and how much of its size they are for."""
    state = Readiness(db, plan.project, recording, plan.choices, ())
    if not ready.rough:
        return state.requests(step.name), ready.size
    if step.name == JobKind.QUESTIONS and isinstance(due := state.decide(step.name), Ready):
        return state.requests(step.name), due.size
    return typical_requests.of_step(db, recording, step.name, step.model, ready.size), ready.size


def _hosted_seconds(db: Session, model: ModelName, cost: CostEstimate) -> float:
    limits = spending.limits_of(db, model.limits_name)
    return max(
        ceil(cost.calls / min(limits.in_flight, CALLS_AT_ONCE)) * CALL_SECONDS,
        60 * cost.calls / limits.calls_a_minute if limits.calls_a_minute else 0,
        60 * cost.input_tokens / limits.tokens_a_minute if limits.tokens_a_minute else 0,
    )


def _time(seconds: float) -> str:
    if not (minutes := round(seconds / 60)):
        return "under a minute"
    if minutes < 90:
        return counted(minutes, "minute")
    return (
        counted(round(minutes / 60), "hour") if minutes < 72 * 60 else counted(round(minutes / 1440), "day")
    )
