from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Annotated

from platformdirs import user_cache_path, user_data_path
from pydantic import AliasChoices, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict, SettingsError

from benchside.core.errors import InputError
from benchside.core.profiles import Profile, ProfileName, host_of


class Settings(BaseSettings):
    """Settings are read from the environment, then from `.env` in the working folder."""

    model_config = SettingsConfigDict(
        env_prefix="BENCHSIDE_",
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        env_nested_delimiter="__",
        extra="ignore",
        hide_input_in_errors=True,
        validate_by_name=True,
    )

    home: Path = user_data_path("benchside")
    cache: Path = user_cache_path("benchside")
    database_url: str | None = Field(None, repr=False)
    worker_timeout: int = Field(30, ge=2, le=3600)
    allowed_hosts: Annotated[list[str], NoDecode] = []

    whisper_model: str = "openai/whisper-small"
    segmentation_model: str = "onnx-community/pyannote-segmentation-3.0"
    pyannote_model: str = "pyannote/speaker-diarization-community-1"
    hf_token: SecretStr | None = Field(None, validation_alias="HF_TOKEN")
    builtin_model: str = "HuggingFaceTB/SmolLM2-1.7B-Instruct"

    sentence_model: str = "Xenova/all-MiniLM-L6-v2"
    gemini_api_key: SecretStr | None = Field(
        None, validation_alias=AliasChoices("GOOGLE_API_KEY", "GEMINI_API_KEY")
    )
    gemini_base_url: str | None = Field(None, validation_alias="GOOGLE_GEMINI_BASE_URL")
    vertex_key_file: Path | None = Field(None, validation_alias="GOOGLE_APPLICATION_CREDENTIALS")
    vertex_location: str = Field("global", validation_alias="GOOGLE_CLOUD_LOCATION")
    vertex_base_url: str | None = Field(None, validation_alias="GOOGLE_VERTEX_BASE_URL")
    vertex_bucket: str | None = None
    storage_base_url: str | None = Field(None, validation_alias="STORAGE_EMULATOR_HOST")

    openai_api_key: SecretStr | None = Field(None, validation_alias="OPENAI_API_KEY")
    openai_base_url: str | None = Field(None, validation_alias="OPENAI_BASE_URL")
    openai_vision: bool = True

    profiles: dict[ProfileName, Profile] = {}

    custom_runner: Path | None = None
    custom_config: Path | None = None

    @property
    def hub_token(self) -> str | None:
        """Hugging Face's libraries do not read `.env`. Given None, they use the token of their own login."""
        return (self.hf_token and self.hf_token.get_secret_value().strip()) or None

    @property
    def openai_server(self) -> str:
        """Where `openai:ID` goes. A faulty address is reported by the job that would call it."""
        with suppress(ValueError):
            return host_of(self.openai_base_url or "https://api.openai.com/v1")
        return ""

    @field_validator("allowed_hosts", mode="before")
    @classmethod
    def _split_hosts(cls, hosts: object) -> object:
        return hosts.lower().replace(",", " ").split() if isinstance(hosts, str) else hosts

    @field_validator("home", "cache", "vertex_key_file", "custom_runner", "custom_config")
    @classmethod
    def _make_absolute(cls, path: Path | None) -> Path | None:
        return path and path.expanduser().absolute()


@cache
def get_settings() -> Settings:
    try:
        return Settings()
    except UnicodeError as error:
        raise InputError(".env: the file is not UTF-8. Save it again with that encoding.") from error
    except SettingsError:
        raise InputError(
            "BENCHSIDE_PROFILES: write one variable for each setting, as in BENCHSIDE_PROFILES__NAME__MODEL."
        ) from None
    except ValidationError as error:
        raise InputError(_explained(error)) from error


def _explained(error: ValidationError) -> str:
    first = error.errors()[0]
    variable = "__".join(str(part) for part in first["loc"] if part != "[key]").upper()
    fields = ", ".join(Profile.model_fields).upper()
    reasons = {
        "missing": "It is not set",
        "extra_forbidden": f"A profile has no such setting. It has {fields}",
        "model_type": f"Write two underscores after the profile's name, and then one of {fields}",
        "string_pattern_mismatch": "A profile's name has only letters, digits and “_”",
    }
    reason = reasons.get(first["type"], first["msg"].removeprefix("Value error, "))
    return f"BENCHSIDE_{variable}: {reason}."
