"""The schemas that every resource which starts work replies with."""

from datetime import datetime

from benchside.api.schemas import Reply
from benchside.db.tables import JobState


class Job(Reply):
    """A piece of background work. Ask for it again until its state is neither `queued` nor `running`."""

    id: str
    """The job's id."""
    project_id: str
    """The project that it belongs to."""
    recording_id: str | None
    """The recording that it works on. An upload's job has one once it has read the file."""
    kind: str
    """What it does, such as `prepare`, `transcribe` or `questions`. Later versions may add kinds."""
    title: str
    """What the Jobs page calls it."""
    state: JobState
    """How far it has come."""
    message: str
    """What it is doing, its result, or why it failed."""
    fraction: float | None
    """How much of it is done, from 0 to 1, while that is known."""
    created_at: datetime
    """When it was first queued."""
    finished_at: datetime | None
    """When it ended."""


class Estimate(Reply):
    """What some work would ask of hosted models."""

    calls: int
    """How many calls it would make."""
    input_tokens: int
    """About how many tokens it would send."""
    output_tokens: int
    """About how many tokens it would get back."""
    cost: float | None
    """About how many dollars it would cost, or null if a model has no prices."""
