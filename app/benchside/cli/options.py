"""Options that several commands share."""

from typing import Annotated

from typer import Argument, Option

from benchside.errors import InputError
from benchside.model_names import ModelName
from benchside.projects import service as projects
from benchside.projects.models import Project

Name = Annotated[str, Argument(help="A recording, or a project for all its recordings.")]
InProject = Annotated[str | None, Option(help="The project, where several have a recording of that name.")]
OfRelease = Annotated[str | None, Option(help="A release, instead of the items as they read now.")]
Drafts = Annotated[bool, Option("--drafts", help="Include the items that nobody has reviewed.")]
Model = Annotated[
    str | None, Option(help="builtin[:HUB_ID], gemini:ID or openai:ID. By default, the project's setting.")
]
BaseUrl = Annotated[str | None, Option(help="The address of an OpenAI-compatible server.")]


def chosen_model(name: str | None, base_url: str | None, project: Project, step: str) -> ModelName:
    model = ModelName.parse(name) if name else projects.model_for(project, step)
    if base_url and model.provider != "openai":
        raise InputError(f"--base-url goes with --model openai:ID, not with {model}.")
    return model


def model_environment(base_url: str | None) -> dict[str, str]:
    return {"OPENAI_BASE_URL": base_url} if base_url else {}
