"""The steps that are to follow a job, each with the model that its owner agreed to."""

from typing import Self

from pydantic import BaseModel, TypeAdapter

from benchside.core.model_names import ModelName
from benchside.db.tables import Job


class Consent(BaseModel, frozen=True):
    """By default, the step may send nothing anywhere."""

    model: str = "builtin"
    server: str = ""

    @classmethod
    def to(cls, model: ModelName) -> Self:
        return cls(model=str(model), server=model.server)


Chain = dict[str, Consent]  # by step
_CHAIN = TypeAdapter(Chain)


def of(job: Job) -> Chain:
    return _CHAIN.validate_python(job.chain)


def attach(job: Job, chain: Chain) -> None:
    job.auto_continue, job.chain = True, _CHAIN.dump_python(chain)
