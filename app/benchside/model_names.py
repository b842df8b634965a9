from dataclasses import dataclass

from benchside.errors import InputError
from benchside.settings import get_settings

PROVIDERS = ("builtin", "gemini", "openai")
BUILTIN_PROMPT_TOKENS = 2560


@dataclass(frozen=True)
class ModelName:
    """A model as users write it: `builtin[:HUB_ID]`, `gemini:ID` or `openai:ID`."""

    provider: str
    id: str

    @classmethod
    def parse(cls, name: str) -> "ModelName":
        provider, _, model_id = (part.strip() for part in name.partition(":"))
        provider = provider.lower()
        if provider == "builtin":
            model_id = model_id or get_settings().builtin_model
        if provider not in PROVIDERS or not model_id:
            raise InputError(f"“{name}” is not a model name. Write builtin, gemini:ID or openai:ID.")
        return cls(provider, model_id)

    @property
    def hosted(self) -> bool:
        """Whether requests leave Benchside for another server."""
        return self.provider != "builtin"

    @property
    def sees_video(self) -> bool:
        return self.provider == "gemini" or (self.provider == "openai" and get_settings().openai_vision)

    def __str__(self) -> str:
        return f"{self.provider}:{self.id}"


def bare_id(name: str) -> str:
    """Result files name a model without its provider, so runs are matched by id."""
    return ModelName.parse(name).id if name.partition(":")[0].lower() in PROVIDERS else name
