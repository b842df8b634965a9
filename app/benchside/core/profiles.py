"""A named model with its server and limits. Only the environment defines one, so no key is ever stored."""

from contextlib import suppress
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, SecretStr, field_validator, model_validator

from benchside.core.wording import applicable, counted

ProfileName = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_]*$", max_length=40)]
VideoPart = Literal["video_url", "input_video"]  # what vLLM and llama.cpp call a message's video


class Profile(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    model: str = Field(max_length=150)
    base_url: str | None = Field(None, repr=False)
    api_key: SecretStr | None = None
    max_images: int | None = Field(None, ge=0)
    max_output_tokens: int | None = Field(None, ge=1)
    thinking: Literal["", "none", "minimal", "low", "medium", "high"] = ""
    video: VideoPart | None = None

    @field_validator("model")
    @classmethod
    def _check_model(cls, name: str) -> str:
        provider, _, model_id = (part.strip() for part in name.partition(":"))
        if provider.lower() not in ("gemini", "openai") or not model_id:
            raise ValueError("Write gemini:ID, or openai:ID for any OpenAI-compatible server")
        return f"{provider.lower()}:{model_id}"

    @field_validator("base_url")
    @classmethod
    def _check_address(cls, url: str | None) -> str | None:
        with suppress(ValueError):
            parts = urlsplit(url or "")
            if url is None or (parts.scheme in ("http", "https") and parts.hostname and parts.port != 0):
                return url
        raise ValueError("Write the address in full, from http:// or https:// on")

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        # Erasing a recording deletes its uploads with the one set of Gemini credentials.
        if self.provider == "gemini" and (self.base_url or self.api_key or self.video):
            raise ValueError("Gemini has its own variables, so leave out BASE_URL, API_KEY and VIDEO")
        # With a default address, a forgotten line would send the key and the recordings to OpenAI.
        if self.provider == "openai" and not self.base_url:
            raise ValueError("Add its BASE_URL. OpenAI's own is https://api.openai.com/v1")
        if self.video and self.max_images == 0:
            raise ValueError("MAX_IMAGES=0 is for a model that sees nothing, so leave out VIDEO")
        return self

    @property
    def provider(self) -> str:
        return self.model.partition(":")[0]

    @property
    def model_id(self) -> str:
        return self.model.partition(":")[2]

    @property
    def server(self) -> str:
        return host_of(self.base_url) if self.base_url else "Gemini"

    @property
    def summary(self) -> list[str]:
        sees = "Video" if self.video or self.provider == "gemini" else "Frames"
        return applicable(
            "Text only" if self.max_images == 0 else sees,
            self.max_images and f"at most {counted(self.max_images, 'picture')}",
            self.max_output_tokens and f"replies of up to {counted(self.max_output_tokens, 'token')}",
            self.thinking and f"thinking {self.thinking}",
            self.api_key and "has a key",
        )


def host_of(url: str) -> str:
    """The part of an address that may be shown: the rest can hold a password or a token."""
    parts = urlsplit(url)
    return parts.netloc.rpartition("@")[2].lower().removesuffix(":443" if parts.scheme == "https" else ":80")


def variable_of(profile: str, field: str) -> str:
    return f"BENCHSIDE_PROFILES__{profile}__{field}".upper()
