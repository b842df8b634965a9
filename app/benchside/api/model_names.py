from typing import Annotated

from pydantic import AfterValidator, Field

from benchside.core.errors import InputError
from benchside.core.model_names import ModelName, checked_model_name


def _offered(name: str) -> str:
    """A built-in model's id may be a folder on the server, so only the server's own choice is offered."""
    try:
        model = ModelName.parse(checked_model_name(name))
    except InputError as error:
        raise ValueError(str(error)) from error
    if model.builtin and model != ModelName.parse("builtin"):
        raise ValueError("Write builtin alone. The server's owner chooses it, with BENCHSIDE_BUILTIN_MODEL.")
    return name


OfferedModel = Annotated[
    str,
    AfterValidator(_offered),
    Field(description="`builtin`, `gemini:ID`, `openai:ID`, `profile:NAME` or `custom:NAME`."),
]
