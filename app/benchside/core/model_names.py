from dataclasses import dataclass

from benchside.core.errors import InputError
from benchside.core.settings import get_settings
from benchside.core.wording import required_text

PROVIDERS = ("builtin", "gemini", "openai", "custom")
# Memory sets this limit: the default model keeps 0.4 MB for each token, and attention grows quadratically.
BUILTIN_PROMPT_TOKENS = 2560
MAX_NAME_LENGTH = 200


@dataclass(frozen=True)
class ModelName:
    """A model as users write it: `builtin[:HUB_ID]`, `gemini:ID`, `openai:ID` or `custom:NAME`."""

    provider: str
    id: str

    @classmethod
    def parse(cls, name: str) -> "ModelName":
        provider, _, model_id = (part.strip() for part in name.partition(":"))
        provider = provider.lower()
        if provider == "builtin":
            model_id = model_id or get_settings().builtin_model
        if provider not in PROVIDERS or not model_id:
            raise InputError(
                f"“{name}” is not a model name. Write builtin, gemini:ID, openai:ID or custom:NAME."
            )
        return cls(provider, model_id)

    @property
    def builtin(self) -> bool:
        """Whether it is a small model that runs here, and so gets the short prompts."""
        return self.provider == "builtin"

    @property
    def hosted(self) -> bool:
        """Whether requests leave Benchside for another server."""
        return self.provider in ("gemini", "openai")

    @property
    def sees_video(self) -> bool:
        return get_settings().openai_vision if self.provider == "openai" else not self.builtin

    def __str__(self) -> str:
        return f"{self.provider}:{self.id}"


def checked_model_name(name: str) -> str:
    return required_text(name, "The model's name", MAX_NAME_LENGTH)


def bare_id(name: str) -> str:
    """Result files name a model without its provider, so runs are matched by id."""
    return ModelName.parse(name).id if name.partition(":")[0].lower() in PROVIDERS else name


def public_id(model: str) -> str:
    """A local model may be named by its path, which says who ran it and where."""
    path = model.replace("\\", "/").rstrip("/")
    return path.rpartition("/")[2] if path.startswith(("/", "~", ".")) or path[1:3] == ":/" else model
