"""Retry uses the model that the project has now, and asks before material goes anywhere unexpected."""

from dataclasses import dataclass

from sqlmodel import Session

from benchside.annotation.suggestions.step import SuggestOptions
from benchside.core.errors import InputError
from benchside.core.model_names import ModelName
from benchside.core.settings import get_settings
from benchside.db import fetch
from benchside.db.tables import Account, Item, Job, JobKind, Project, Recording
from benchside.jobs import destinations
from benchside.jobs import service as jobs
from benchside.jobs.options import ModelJobOptions
from benchside.operations.steps import STEPS
from benchside.projects.hosting import refuse_if_forbidden
from benchside.projects.service import model_for
from benchside.prompts.request import Request
from benchside.questions import generation, prompt_trials, regeneration, regrouping
from benchside.questions.screening import ScreenOptions
from benchside.timeline import clip_states, entries, scenes

# Evaluations are not here, since the model is what they measure.
_OPTIONS: dict[JobKind, type[ModelJobOptions]] = {
    options.kind: options
    for options in (
        scenes.ScenesOptions,
        clip_states.ClipStatesOptions,
        entries.TimelineOptions,
        generation.GenerateOptions,
        regeneration.RegenerateOptions,
        regrouping.RegroupOptions,
        prompt_trials.TrialOptions,
        ScreenOptions,
        SuggestOptions,
    )
}


@dataclass(frozen=True)
class Unconfirmed:
    """What the user must see before the job goes on."""

    model: ModelName
    sends: str
    requests: list[Request]


@dataclass(frozen=True)
class Moved:
    """The job's models that are on another server now, each with the server that it was on."""

    earlier: dict[ModelName, str]

    @property
    def servers(self) -> str:
        return " ".join(model.server for model in self.earlier)


def retry(db: Session, actor: Account, job: Job, confirmed: str = "") -> Unconfirmed | Moved | None:
    """`confirmed` names the hosted model whose estimate the user has seen, or the servers they agreed to."""
    jobs.require_retryable(job)
    if job.kind in _OPTIONS and not job.unfinished:
        options, project = _OPTIONS[job.kind].of(job), fetch(db, Project, job.project_id)
        earlier, chosen = options.model_name, model_for(project, options.step)
        model = earlier if job.own_model else chosen
        options.model = str(model)
        if model != earlier:
            _refuse_if_unfit(project, options)
        if model.hosted and earlier != chosen and confirmed != str(model):
            sends = regrouping.DATA_SENT if job.kind == JobKind.REGROUP else STEPS[options.step].sends
            return Unconfirmed(model, sends, _requests(db, job, options))
        if model != earlier:
            job.options = job.options | {"model": options.model}
        if earlier != chosen:  # The user has just seen where it goes, so one question is enough.
            destinations.record_servers(job)
    elif job.kind == JobKind.TRANSCRIBE and not (job.unfinished or job.own_model):
        job.options = job.options | {"model": get_settings().whisper_model}
    moved = Moved(destinations.moved(job))
    if (
        moved.earlier
        and confirmed != moved.servers
        and not (job.unfinished or job.kind == JobKind.PROFILE_TEST)
    ):
        refuse_if_forbidden(db, job.project_id, next(iter(moved.earlier)))
        return moved
    jobs.retry(db, actor, job)
    return None


def _refuse_if_unfit(project: Project, options: ModelJobOptions) -> None:
    model = options.model_name
    if options.step == JobKind.STATES and not model.sees_video:
        raise InputError(
            f"Clip states need a model that sees video, unlike {model.id}. Choose one in Settings."
        )
    if isinstance(options, prompt_trials.TrialOptions):
        prompt_trials.refuse_if_unused(project, options.prompt)


def _requests(db: Session, job: Job, options: ModelJobOptions) -> list[Request]:
    model = options.model_name
    if isinstance(options, regeneration.RegenerateOptions):
        items = filter(None, (db.get(Item, item_id) for item_id in options.items))
        waiting = [item for item in items if (item.version, item.state) == options.items[item.id]]
        note, only = options.note, options.distractors_only
        if not waiting:
            return []
        return regeneration.planned_requests(db, waiting, model, note=note, distractors_only=only)
    recording = fetch(db, Recording, job.recording_id)
    if isinstance(options, generation.GenerateOptions):
        return generation.planned_requests(db, recording, options)
    if isinstance(options, prompt_trials.TrialOptions):
        return prompt_trials.requests(db, recording, options)
    if isinstance(options, regrouping.RegroupOptions):
        return regrouping.planned_requests(db, recording, model)
    return STEPS[options.step].requests(db, recording, model)
