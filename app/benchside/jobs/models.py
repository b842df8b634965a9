from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlmodel import AutoString, Field

from benchside.tables import DatedRow, belongs_to, json_dict, now, refers_to


class JobKind(StrEnum):
    PREPARE = "prepare"
    TRANSCRIBE = "transcribe"
    SCENES = "scenes"
    STATES = "states"
    TIMELINE = "timeline"
    QUESTIONS = "questions"
    EVALUATE = "evaluate"


class JobState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (JobState.QUEUED, JobState.RUNNING)


class Job(DatedRow, table=True):
    """The truth about a piece of background work. Workers take up queued rows and report here."""

    project_id: str = belongs_to("project")
    recording_id: str | None = refers_to("recording")
    kind: JobKind = Field(sa_type=AutoString)
    title: str
    options: dict[str, Any] = json_dict()
    private: bool = False  # runs only on the worker of the command that holds its keys
    carries_on: bool = False  # the recording's next step starts when this one ends
    state: JobState = Field(default=JobState.QUEUED, sa_type=AutoString, index=True)
    attempt: int = 1
    message: str = ""  # what it is doing, what came of it, or why it failed
    fraction: float | None = None
    seconds_left: float | None = None
    can_retry: bool = True
    dismissed: bool = False
    queued_at: datetime = Field(default_factory=now)
    finished_at: datetime | None = None

    @property
    def unfinished(self) -> bool:
        return self.state in UNFINISHED


class ModelCall(DatedRow, table=True):
    """The ledger: every reply that a model gave, so that a resumed job pays for nothing twice."""

    __tablename__ = "model_call"

    job_id: str = belongs_to("job")
    unit: str  # which part of the job it was for
    request_hash: str = Field(index=True)
    model: str
    model_version: str = ""
    failure: str | None = None
    reply: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
