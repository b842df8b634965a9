from pydantic import BaseModel, Field


class MethodProtocol(BaseModel):
    """The parts of the method that a project may change. `Project.protocol` holds those that it has."""

    clip_seconds: int = Field(30, ge=4, le=600, title="The clip that goes with a question, in seconds")
    option_seconds: int = Field(30, ge=2, le=600, title="The width of a timed option, in seconds")
    gap_seconds: int = Field(100, ge=1, le=3600, title="The least time between timed options, in seconds")
    question_temperature: float = Field(0.2, ge=0, le=2, title="The temperature for questions")
    distractor_temperature: float = Field(0.8, ge=0, le=2, title="The temperature for distractors")
    video_only_run: bool = Field(False, title="Let a video-only run choose between the blind candidates")
