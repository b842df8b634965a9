"""Options that several commands share."""

from pathlib import Path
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
    str | None,
    Option(help="builtin[:HUB_ID], gemini:ID, openai:ID or custom:NAME. By default, the project's setting."),
]
BaseUrl = Annotated[str | None, Option(help="The address of an OpenAI-compatible server.")]
Provider = Annotated[
    str | None, Option(help="gemini, openai (or api) or custom, for a --model that is a bare id.")
]
CustomRunner = Annotated[
    Path | None, Option(exists=True, dir_okay=False, help="A Python file with run_your_model().")
]
CustomConfig = Annotated[
    Path | None, Option(exists=True, dir_okay=False, help="A file whose path the runner is given.")
]
HardBy = Annotated[str | None, Option(help="Take only the items that this model has missed blind.")]


def chosen_model(
    name: str | None,
    base_url: str | None,
    project: Project,
    step: str,
    provider: str | None = None,
    runner: Path | None = None,
) -> ModelName:
    if provider and not name:
        raise InputError("--provider needs a --model.")
    if provider:
        provider = "openai" if provider.lower() == "api" else provider.lower()
        name = f"{provider}:{(name or '').removeprefix(f'{provider}:')}"
    model = ModelName.parse(name) if name else projects.model_for(project, step)
    if base_url and model.provider != "openai":
        raise InputError(f"--base-url goes with --model openai:ID, not with {model}.")
    if runner and model.provider != "custom":
        raise InputError(f"--custom-runner goes with --model custom:NAME, not with {model}.")
    return model


def model_environment(
    base_url: str | None, runner: Path | None = None, config: Path | None = None
) -> dict[str, str]:
    given = {
        "OPENAI_BASE_URL": base_url,
        "BENCHSIDE_CUSTOM_RUNNER": runner,
        "BENCHSIDE_CUSTOM_CONFIG": config,
    }
    return {name: str(value) for name, value in given.items() if value}
