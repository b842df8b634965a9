from datetime import datetime
from enum import StrEnum
from typing import Any

from pydantic import JsonValue
from sqlmodel import AutoString, BigInteger, Field, Index, SQLModel

from benchside.db.tables.base import DatedRow, Row, belongs_to, json_dict, now, refers_to, stored_as


class JobKind(StrEnum):
    PREPARE = "prepare"
    TRACK = "track"
    TRANSCRIBE = "transcribe"
    SUGGEST = "suggest"
    SCENES = "scenes"
    STATES = "states"
    TIMELINE = "timeline"
    QUESTIONS = "questions"
    REGENERATE = "rewrite"
    SCREEN = "screen"
    REGROUP = "regroup"
    TRIAL = "trial"
    REDRAW = "redraw"
    FREEZE = "freeze"
    EXPORT = "export"
    QUIZ = "quiz"
    COPY = "copy"
    DISCARD = "discard"
    ERASE = "erase"
    EVALUATE = "evaluate"
    JUDGE = "judge"
    PROFILE_TEST = "profile_test"


class JobState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (JobState.QUEUED, JobState.RUNNING)
EVALUATION_KINDS = (JobKind.EVALUATE, JobKind.JUDGE)
DEFAULT_IN_FLIGHT = 32


class Job(DatedRow, table=True):
    """A piece of background work. Workers take queued rows, and write their progress and result here."""

    project_id: str = belongs_to("project")
    recording_id: str | None = refers_to("recording")
    kind: JobKind = Field(sa_type=AutoString)
    title: str
    options: dict[str, JsonValue] = json_dict()  # read and written through its kind's `JobOptions`
    private: bool = False  # runs only on the worker of the command that holds its keys
    own_model: bool = False  # its model was not the project's choice, so Retry keeps it
    auto_continue: bool = stored_as("carries_on", False)  # the recording's next step starts after it
    chain: dict[str, Any] = json_dict()  # a batch's `Chain`. Without one, it goes on only towards a timeline
    state: JobState = Field(default=JobState.QUEUED, sa_type=AutoString, index=True)
    attempt: int = 1
    message: str = ""  # what it is doing, its result, or why it failed
    fraction: float | None = None
    seconds_left: float | None = None
    paused_seconds: float = 0  # spent waiting for a limit, a quota or a server that asked
    can_retry: bool = True
    dismissed: bool = False
    queued_at: datetime = Field(default_factory=now)
    finished_at: datetime | None = None

    @property
    def unfinished(self) -> bool:
        return self.state in UNFINISHED

    @property
    def must_finish(self) -> bool:
        return self.kind == JobKind.ERASE and self.state != JobState.DONE


class ModelCall(DatedRow, table=True):
    """One reply from a model. All are kept, so that a resumed job pays for nothing twice."""

    __tablename__ = "model_call"
    __table_args__ = (Index("ix_model_call_request", "job_id", "request_hash", "unit"),)

    job_id: str = belongs_to("job")
    unit: str  # which part of the job it was for
    request_hash: str
    model: str
    model_version: str = ""
    failure: str | None = None
    message: str = ""  # the failure, as the user is told it
    reply: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    applied: dict[str, Any] = json_dict()  # an `Applied`, where the provider gave one


class ModelLimits(SQLModel, table=True):
    """A hosted model's limits and prices. They follow from the key, so they hold for every project."""

    __tablename__ = "model_terms"

    model: str = Field(primary_key=True)
    in_flight: int = DEFAULT_IN_FLIGHT
    calls_a_minute: int | None = None
    tokens_a_minute: int | None = None
    input_price: float | None = None  # dollars for a million tokens
    output_price: float | None = None
    held_until: float = 0  # the server asked for no calls before this Unix time

    @property
    def priced(self) -> bool:
        return self.input_price is not None or self.output_price is not None

    def cost(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * (self.input_price or 0) + output_tokens * (self.output_price or 0)) / 1e6


class Budget(SQLModel, table=True):
    project_id: str = Field(primary_key=True, foreign_key="project.id", ondelete="CASCADE")
    dollars: float


class Usage(SQLModel, table=True):
    """A project's running total on one hosted model, so that checking the budget reads no `ModelCall`."""

    project_id: str = Field(primary_key=True, foreign_key="project.id", ondelete="CASCADE")
    model: str = Field(primary_key=True)
    replies: int = 0
    input_tokens: int = Field(default=0, sa_type=BigInteger)
    output_tokens: int = Field(default=0, sa_type=BigInteger)


class CallSlot(Row, table=True):
    """A call that is in flight, or still counts against the minute. Times are Unix times."""

    __tablename__ = "call_slot"

    model: str
    project_id: str
    tokens: int  # reserved while it is in flight, then as used
    dollars: float  # reserved while it is in flight
    flying_until: float  # a lease, so that a killed worker's slots are freed
    counts_until: float = Field(index=True)


class CopyKind(StrEnum):
    FILE = "file"
    OBJECT = "object"
    CACHE = "cache"


class HostedCopy(DatedRow, table=True):
    """Video that a provider holds. The row outlives the recording, so that the copy can still be deleted."""

    __tablename__ = "hosted_copy"

    recording_id: str = Field(index=True)
    kind: CopyKind = Field(sa_type=AutoString)
    digest: str = Field(index=True)  # of the account and the video and, for a cache, the model
    name: str  # what the provider calls it. Empty for a cache that the provider would not make
    uri: str = ""
    usable_until: datetime | None = None  # none for a copy that stays until it is deleted
