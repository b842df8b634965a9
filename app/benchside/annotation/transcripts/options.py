from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from benchside.core.errors import InputError
from benchside.core.settings import get_settings
from benchside.db.tables import JobKind
from benchside.jobs.options import JobOptions

Device = Literal["auto", "cpu", "cuda"]


class TranscribeOptions(JobOptions):
    kind = JobKind.TRANSCRIBE

    model: str = Field(default_factory=lambda: get_settings().whisper_model)
    language: str | None = None
    device: Device = "auto"
    min_speakers: int | None = None
    max_speakers: int | None = None
    diarize: bool = True
    redo_speakers: bool = False
    again: bool = False  # replace the transcript that is there

    @field_validator("language")
    @classmethod
    def _as_code(cls, language: str | None) -> str | None:
        """Whisper knows “en”, but neither “EN” nor “en-GB”."""
        return (language or "").strip().lower().replace("_", "-").partition("-")[0] or None

    @model_validator(mode="after")
    def _check_speakers(self) -> Self:
        low, high = self.min_speakers, self.max_speakers
        if any(count is not None and count < 1 for count in (low, high)):
            raise InputError("A number of speakers must be 1 or more.")
        if low and high and low > high:
            raise InputError(f"There cannot be at least {low} speakers and at most {high}. Swap the two.")
        return self

    def with_default_speakers(self, speakers: int | None) -> Self:
        """These options, with a recording's own count of speakers where they give none."""
        if self.min_speakers or self.max_speakers:
            return self
        return self.model_copy(update={"min_speakers": speakers, "max_speakers": speakers})
