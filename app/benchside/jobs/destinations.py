"""Where a project's material goes: to the models that it has chosen, and to those that jobs call now."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlmodel import Session, col, select

from benchside.core.model_names import PROVIDERS, ModelName
from benchside.db.tables import UNFINISHED, Job, Project
from benchside.projects.service import model_for

# An evaluation calls its judge as well.
MODEL_FIELDS = ("model", "judge")
MODEL_COLUMNS = [col(Job.options)[field].as_string().label(field) for field in MODEL_FIELDS]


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


def language_models(names: Iterable[object]) -> list[ModelName]:
    """A job may have no model, or a speech model, which is named without a provider."""
    named = (name for name in names if isinstance(name, str))
    return [ModelName.parse(name) for name in named if name.partition(":")[0].lower() in PROVIDERS]


def _ids(models: Iterable[ModelName]) -> list[str]:
    return sorted({model.destination for model in models})
