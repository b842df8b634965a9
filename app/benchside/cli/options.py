"""Options that several commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from benchside.core.errors import InputError
from benchside.core.model_names import ModelName
from benchside.core.profiles import variable_of
from benchside.core.wording import applicable
from benchside.db.tables import Project
from benchside.projects import service as projects

Name = Annotated[str, Argument(help="A recording, or a project for all its recordings.")]
InProject = Annotated[str | None, Option(help="The project, where several have a recording of that name.")]
OfRelease = Annotated[str | None, Option(help="A release, instead of the items as they read now.")]
Drafts = Annotated[bool, Option("--drafts", help="Include the items that nobody has reviewed.")]
Model = Annotated[
    str | None,
    Option(
        help="builtin[:HUB_ID], gemini:ID, openai:ID, custom:NAME or profile:NAME. "
        "By default, the project's setting."
    ),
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
ApiKey = Annotated[
    str | None,
    Option(
        "--api-key", "--api_key", help="The model's key, in place of the environment's. It is not stored."
    ),
]
Proxy = Annotated[str | None, Option(help="An HTTP proxy through which to call the model.")]
VideoDir = Annotated[
    Path | None,
    Option(exists=True, file_okay=False, help="Where a benchmark's videos are. They are used in place."),
]
HardBy = Annotated[str | None, Option(help="Take only the items that this model has missed blind.")]


def chosen_model(name: str | None, project: Project, step: str, provider: str | None = None) -> ModelName:
    if provider and not name:
        raise InputError("--provider needs a --model.")
    if provider:
        provider = "openai" if provider.lower() == "api" else provider.lower()
        name = f"{provider}:{(name or '').removeprefix(f'{provider}:')}"
    return ModelName.parse(name) if name else projects.model_for(project, step)


def model_environment(
    models: Sequence[ModelName],
    base_url: str | None,
    api_key: str | None = None,
    proxy: str | None = None,
    runner: Path | None = None,
    config: Path | None = None,
) -> dict[str, str]:
    """How the command's own worker reaches the models. The key is for the first that takes one.

    None of this is ever stored.
    """
    for model in models:
        model.require_defined()
    providers = [each.provider for each in models if not each.profile_name]
    names = " or ".join(map(str, models))
    key_variable = next((_key_variable(each) for each in models if each.hosted), None)
    if base_url and "openai" not in providers:
        raise InputError(f"--base-url goes with --model openai:ID, not with {names}.")
    if runner and "custom" not in providers:
        raise InputError(f"--custom-runner goes with --model custom:NAME, not with {names}.")
    if api_key and not key_variable and "custom" not in providers:
        raise InputError(f"--api-key goes with --model openai:ID or gemini:ID, not with {names}.")
    variables = {
        "OPENAI_BASE_URL": base_url,
        key_variable or "OPENAI_API_KEY": api_key,
        "BENCHSIDE_CUSTOM_RUNNER": runner,
        "BENCHSIDE_CUSTOM_CONFIG": config,
        **dict.fromkeys(("http_proxy", "https_proxy"), proxy),
    }
    # A service account would be preferred to the key, and an exemption to the proxy.
    has_gemini_key = api_key and key_variable == "GOOGLE_API_KEY"
    cleared = applicable(has_gemini_key and "GOOGLE_APPLICATION_CREDENTIALS", proxy and "no_proxy")
    return {name: str(value) for name, value in variables.items() if value} | dict.fromkeys(cleared, "")


def _key_variable(model: ModelName) -> str:
    if model.provider == "gemini":
        return "GOOGLE_API_KEY"
    return variable_of(model.profile_name, "api_key") if model.profile_name else "OPENAI_API_KEY"
