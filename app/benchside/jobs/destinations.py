"""Where a project's material goes: to the models that it has chosen, and to those that jobs call now."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlmodel import Session, col, select

from benchside.core.errors import ConflictError
from benchside.core.model_names import PROVIDERS, ModelName
from benchside.db.tables import UNFINISHED, Job, Project
from benchside.projects.service import model_for

# An evaluation calls its judge as well.
MODEL_FIELDS = ("model", "judge")
MODEL_COLUMNS = [col(Job.options)[field].as_string().label(field) for field in MODEL_FIELDS]
SERVERS = "servers"  # the option that says where each of a job's models was when the job was agreed to


@dataclass(frozen=True)
class Destinations:
    in_use: list[str]  # hosted models that unfinished jobs call
    chosen: list[str]  # hosted models that steps would call
    forbidden: list[str]  # the same, where the project lets nothing go to them
    custom: list[str]  # models behind the user's own file, which may send material anywhere


def of_project(db: Session, project: Project, steps: Iterable[str]) -> Destinations:
    unfinished = select(*MODEL_COLUMNS).where(Job.project_id == project.id, col(Job.state).in_(UNFINISHED))
    called = [model for names in db.connection().execute(unfinished) for model in language_models(names)]
    chosen = [model_for(project, step) for step in steps]
    hosted = _ids(model for model in chosen if model.hosted)
    allowed = project.allows_hosted_models
    return Destinations(
        in_use=_ids(model for model in called if model.hosted) if allowed else [],
        chosen=hosted if allowed else [],
        forbidden=[] if allowed else hosted,
        custom=_ids(model for model in called + chosen if model.provider == "custom"),
    )


def called_by(job: Job) -> list[ModelName]:
    return language_models(job.options.get(field) for field in MODEL_FIELDS)


def record_servers(job: Job) -> None:
    """A command's job is left out: it may have a server of its own, and Retry does not take it up."""
    if not job.private and (hosted := [model for model in called_by(job) if model.hosted]):
        job.options = job.options | {SERVERS: {str(model): model.server for model in hosted}}


def moved(job: Job) -> dict[ModelName, str]:
    """Map each of the job's models that is now on another server to the server that it was on."""
    servers = job.options.get(SERVERS)
    earlier = (
        {model: servers.get(str(model)) for model in called_by(job)} if isinstance(servers, dict) else {}
    )
    return {model: str(was) for model, was in earlier.items() if was and model.server not in ("", was)}


def refuse_if_profile_moved(job: Job, model: ModelName) -> None:
    """A job goes on by itself after a restart. Only a profile is sure to have one address for all workers."""
    if model.profile and (was := moved(job).get(model)):
        raise ConflictError(
            f"Stopped, because {model.label} was at {was} when this job began, and is now at {model.server}. "
            "Press Retry to send it there."
        )


def language_models(names: Iterable[object]) -> list[ModelName]:
    """A job may have no model, or a speech model, which is named without a provider."""
    named = (name for name in names if isinstance(name, str))
    return [ModelName.parse(name) for name in named if name.partition(":")[0].lower() in PROVIDERS]


def _ids(models: Iterable[ModelName]) -> list[str]:
    return sorted({model.destination for model in models})
