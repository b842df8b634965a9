import re
from dataclasses import dataclass
from pathlib import Path

from benchside.core.errors import InputError
from benchside.core.profiles import Profile, variable_of
from benchside.core.settings import get_settings
from benchside.core.wording import required_text

PROVIDERS = ("builtin", "gemini", "openai", "custom", "profile")
# Memory sets this limit: the default model keeps 0.4 MB for each token, and attention grows quadratically.
BUILTIN_PROMPT_TOKENS = 2560
MAX_NAME_LENGTH = 200
_HUB_ID = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)
_ADDRESS = re.compile(r"(?:https?|wss?|grpc)://[^\s,]*", re.IGNORECASE)
# A harness puts its own words before a path, as in `hf//models/tuned` and `pretrained=/models/tuned`.
_LOCAL_PATH = re.compile(r"^[/~.]|[\s/:=](?:~|\.{1,2})?/")


@dataclass(frozen=True)
class ModelName:
    """As users write it: `builtin[:HUB_ID]`, `gemini:ID`, `openai:ID`, `custom:NAME` or `profile:NAME`.

    A job stores a profile as `profile:NAME:ID`, so that its replies stay those of one model if the profile is
    given another. Where the profile is no longer defined, its provider is "profile".
    """

    provider: str
    id: str
    profile_name: str = ""

    @classmethod
    def parse(cls, name: str) -> "ModelName":
        provider, _, model_id = (part.strip() for part in name.partition(":"))
        provider = provider.lower()
        if provider == "builtin":
            model_id = model_id or get_settings().builtin_model
        if provider not in PROVIDERS or not model_id:
            raise InputError(
                f"“{name}” is not a model name. "
                "Write builtin, gemini:ID, openai:ID, custom:NAME or profile:NAME."
            )
        return cls._of_profile(model_id) if provider == "profile" else cls(provider, model_id)

    @classmethod
    def _of_profile(cls, name_and_id: str) -> "ModelName":
        name, _, model_id = (part.strip() for part in name_and_id.partition(":"))
        name = required_text(name, "The profile's name", MAX_NAME_LENGTH).lower()
        if profile := get_settings().profiles.get(name):
            return cls(profile.provider, model_id or profile.model_id, name)
        return cls("profile", model_id, name)

    @property
    def profile(self) -> Profile | None:
        return get_settings().profiles.get(self.profile_name)

    def require_defined(self) -> None:
        if self.profile_name and not self.profile:
            raise InputError(
                f"There is no profile called “{self.profile_name}”. Choose another model, or have the "
                f"server's owner set {variable_of(self.profile_name, 'model')} and restart."
            )

    @property
    def label(self) -> str:
        """What its runs are called. It tells two profiles of one model apart, and holds no address."""
        return f"{self.id} ({self.profile_name})" if self.id and self.profile_name else self.id or str(self)

    @property
    def destination(self) -> str:
        """Where its requests go, for those who are asked to agree to that."""
        return f"{self.label} at {self.profile.server}" if self.profile else self.label

    @property
    def server(self) -> str:
        """Empty for a model that is not hosted, or whose profile is no longer defined."""
        if self.provider == "openai":
            return self.profile.server if self.profile else get_settings().openai_server
        return "Gemini" if self.provider == "gemini" else ""

    @property
    def limits_name(self) -> str:
        """One model on one server has one set of limits, prices and spend, whatever name it is called by."""
        if not self.profile:
            return str(self)
        plain = ModelName(self.provider, self.id)
        return str(plain) if plain.server == self.server else f"{plain} at {self.server}"

    @property
    def builtin(self) -> bool:
        """Whether it is a small model that runs here, and so gets the short prompts."""
        return self.provider == "builtin"

    @property
    def hosted(self) -> bool:
        """Whether requests leave Benchside for another server."""
        return self.provider in ("gemini", "openai", "profile")

    @property
    def sees_video(self) -> bool:
        if self.profile:
            return self.profile.max_images != 0
        return get_settings().openai_vision if self.provider == "openai" else not self.builtin

    def __str__(self) -> str:
        if self.profile_name:
            return f"profile:{self.profile_name}:{self.id}".removesuffix(":")
        return f"{self.provider}:{self.id}"


def checked_model_name(name: str) -> str:
    return required_text(name, "The model's name", MAX_NAME_LENGTH)


def requested_model(name: str) -> ModelName:
    """A model named on a page or in the API. Only a command or a setting may name a folder on the server."""
    model = ModelName.parse(checked_model_name(name))
    is_another_builtin = model.builtin and model != ModelName.parse("builtin")
    if is_another_builtin and (not _HUB_ID.fullmatch(model.id) or Path(model.id).exists()):
        raise InputError(
            "Write builtin, or builtin:HUB_ID for a model on huggingface.co. "
            "Only the server's owner can name a folder, with BENCHSIDE_BUILTIN_MODEL."
        )
    return model


def bare_id(name: str) -> str:
    """Result files name a model without its provider, so runs are matched by id."""
    return ModelName.parse(name).label if name.partition(":")[0].lower() in PROVIDERS else name


def public_id(model: str) -> str:
    """A model may be named by its path or its server's address, which say who ran it and where."""
    name = _ADDRESS.sub("(server)", model)
    path = name.replace("\\", "/").rstrip("/")
    return path.rpartition("/")[2] if _LOCAL_PATH.search(path) else name
