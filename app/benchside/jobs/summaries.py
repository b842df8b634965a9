"""Totals of each job's model calls: their number, tokens, cost and failures."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy import case, func
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select

from benchside.core.model_names import ModelName
from benchside.db.tables import Job, ModelCall
from benchside.jobs.spending import limits_of


@dataclass(frozen=True)
class FailedCalls:
    """The calls of one job that failed in one way."""

    failure: str
    calls: int
    unanswered: int  # requests that were not sent again after this failure
    message: str


@dataclass
class CallSummary:
    calls: int = 0
    tokens: int = 0
    cost: float | None = None
    failures: list[FailedCalls] = field(default_factory=list)

    @property
    def unanswered(self) -> int:
        return sum(failed.unanswered for failed in self.failures)


def summaries(db: Session, jobs: Sequence[Job]) -> dict[str, CallSummary]:
    """Map the id of each job that has made calls to its summary."""
    by_job: dict[str, CallSummary] = defaultdict(CallSummary)
    of_jobs = col(ModelCall.job_id).in_([job.id for job in jobs])
    totals = (
        select(ModelCall.job_id, ModelCall.model)
        .add_columns(func.count(), func.sum(ModelCall.input_tokens), func.sum(ModelCall.output_tokens))
        .group_by(ModelCall.job_id, ModelCall.model)
    )
    for job_id, model, calls, sent, received in db.connection().execute(totals.where(of_jobs)).all():
        summary, limits = by_job[job_id], limits_of(db, ModelName.parse(model).limits_name)
        summary.calls += calls
        summary.tokens += sent + received
        if limits.priced:
            summary.cost = (summary.cost or 0) + limits.cost(sent, received)
    for job_id, failed in _failed_calls(db, list(by_job)):
        by_job[job_id].failures.append(failed)
    return dict(by_job)


def _failed_calls(db: Session, job_ids: list[str]) -> list[tuple[str, FailedCalls]]:
    later = aliased(ModelCall)
    asked_again = select(later.id).where(
        later.request_hash == ModelCall.request_hash,
        later.job_id == ModelCall.job_id,
        later.unit == ModelCall.unit,
        later.created_at > ModelCall.created_at,
    )
    query = (
        select(ModelCall.job_id, col(ModelCall.failure))
        .add_columns(func.count(), func.count(case((~asked_again.exists(), 1))), func.max(ModelCall.message))
        .where(col(ModelCall.job_id).in_(job_ids), col(ModelCall.failure).is_not(None))
        .group_by(ModelCall.job_id, col(ModelCall.failure))
        .order_by(col(ModelCall.failure))
    )
    return [(job_id, FailedCalls(*counts)) for job_id, *counts in db.connection().execute(query)]
