"""One module for each kind of job. Its `run` returns what came of the job, and any step may be repeated."""

from collections.abc import Callable
from typing import NamedTuple

from benchside.jobs.models import JobKind
from benchside_workers.engine.attempt import Attempt
from benchside_workers.workflows import (
    erase,
    evaluate,
    prepare,
    questions,
    redraw,
    rewrite,
    scenes,
    states,
    timeline,
    transcribe,
    trial,
)


class Workflow(NamedTuple):
    queue: str
    run: Callable[[Attempt], str]


QUEUES = {"media": 1, "speech": 1, "models": 2}  # how many jobs each runs at once
WORKFLOWS = {
    JobKind.PREPARE: Workflow("media", prepare.run),
    JobKind.TRANSCRIBE: Workflow("speech", transcribe.run),
    JobKind.SCENES: Workflow("models", scenes.run),
    JobKind.STATES: Workflow("models", states.run),
    JobKind.TIMELINE: Workflow("models", timeline.run),
    JobKind.QUESTIONS: Workflow("models", questions.run),
    JobKind.REWRITE: Workflow("models", rewrite.run),
    JobKind.TRIAL: Workflow("models", trial.run),
    JobKind.REDRAW: Workflow("models", redraw.run),
    JobKind.ERASE: Workflow("media", erase.run),
    JobKind.EVALUATE: Workflow("models", evaluate.run),
}
