"""What a job is to do. Each kind of job has a subclass, whose fields are stored with the job as JSON."""

from typing import ClassVar, Self

from pydantic import BaseModel

from benchside.core.model_names import ModelName
from benchside.db.tables import Job, JobKind


class JobOptions(BaseModel):
    kind: ClassVar[JobKind]

    @classmethod
    def of(cls, job: Job) -> Self:
        return cls.model_validate(job.options)


class ModelJobOptions(JobOptions):
    """The options of a job that calls a language or vision model."""

    model: str

    @property
    def step(self) -> str:
        """The step whose model the job takes, unless it is given another."""
        return JobKind.QUESTIONS if self.kind in (JobKind.REGENERATE, JobKind.REGROUP) else self.kind

    @property
    def model_name(self) -> ModelName:
        return ModelName.parse(self.model)
