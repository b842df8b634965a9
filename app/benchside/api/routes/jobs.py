from typing import Annotated

from fastapi import APIRouter, Query
from sqlmodel import Session

from benchside.api.access import Db, Me, OwnerJob, OwnerProject
from benchside.api.jobs import Job
from benchside.api.paging import Page, Paging
from benchside.api.schemas import Body
from benchside.core.errors import ConflictError
from benchside.db import tables
from benchside.jobs import service as jobs
from benchside.jobs.estimates import estimate
from benchside.operations import pipeline, retries

router = APIRouter(tags=["Jobs"])


class Retry(Body):
    consent: str = ""
    """What a refused retry asked you to send."""


@router.get("/projects/{project_id}/jobs")
def list_jobs(
    project: OwnerProject,
    db: Db,
    paging: Paging,
    state: Annotated[
        list[tables.JobState] | None, Query(description="Only jobs in this state. It may be repeated.")
    ] = None,
    recording_id: Annotated[str | None, Query(description="Only this recording's jobs.")] = None,
) -> Page[Job]:
    """The project's jobs, the oldest first."""
    return paging.of_query(db, jobs.matching(project.id, state, recording_id), Job.model_validate)


@router.get("/jobs/{job_id}")
def get_job(job: OwnerJob) -> Job:
    """One job, with its progress."""
    return Job.model_validate(job)


@router.post("/jobs/{job_id}/cancel")
def cancel_job(job: OwnerJob, db: Db, me: Me) -> Job:
    """Stop a job, and the steps that would have followed it. A job that has ended stays as it is."""
    pipeline.cancel(db, me, job)
    return _as_stored(db, job)


@router.post("/jobs/{job_id}/retry")
def retry_job(job: OwnerJob, db: Db, me: Me, body: Retry | None = None) -> Job:
    """Queue a failed or cancelled job again, with the model that the project has now.

    If that would send material somewhere new, the answer is 409. Its message says where, with the estimate,
    and gives the `consent` that agrees to it.
    """
    asked = retries.retry(db, me, job, body.consent if body else "")
    if isinstance(asked, retries.Moved):
        raise _refusal(f"The job's model is now at {asked.servers}.", asked.servers)
    if asked:
        cost = estimate(db, job.project_id, asked.model, asked.requests)
        raise _refusal(f"This would send {asked.sends} to {asked.model.label}. {cost}", str(asked.model))
    return _as_stored(db, job)


def _refusal(what_would_happen: str, consent: str) -> ConflictError:
    return ConflictError(f"{what_would_happen} To agree, retry with the consent “{consent}”.")


def _as_stored(db: Session, job: tables.Job) -> Job:
    db.flush()
    db.refresh(job)
    return Job.model_validate(job)
