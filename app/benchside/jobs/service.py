from collections.abc import Sequence

from sqlmodel import Session, col, or_, select, update

from benchside.core.errors import ConflictError
from benchside.core.paths import clear_incoming
from benchside.db import advisory_lock, insert
from benchside.db.tables import UNFINISHED, Account, Job, JobKind, JobState, Recording, new_id, now
from benchside.jobs.options import JobOptions, ModelJobOptions
from benchside.projects import activity
from benchside.projects.hosting import refuse_if_forbidden

MAX_RECENT = 100


def add(
    db: Session,
    project_id: str,
    title: str,
    options: JobOptions,
    *,
    recording_id: str | None = None,
    private: bool = False,
    job_id: str | None = None,
) -> Job:
    """Queue a job, unless the same work is under way or was cut short: then that job goes on instead."""
    if isinstance(options, ModelJobOptions):
        refuse_if_forbidden(db, project_id, options.model_name)
    job = Job(
        id=job_id or new_id(),
        project_id=project_id,
        recording_id=recording_id,
        kind=options.kind,
        title=title,
        options=options.model_dump(mode="json"),
        private=private,
    )
    advisory_lock(db, f"{job.project_id} {job.kind} {job.title}")
    same_title = select(Job).filter_by(project_id=project_id, kind=job.kind, title=title)
    last = db.exec(same_title.order_by(col(Job.created_at).desc())).first()
    same_work = last is not None and (last.options, last.private) == (job.options, job.private)
    if last is None or not same_work or last.state == JobState.DONE or not last.can_retry:
        return insert(db, job)
    if not last.unfinished:
        _queue_again(last)
    return last


def add_for_recording(
    db: Session, recording: Recording, title: str, options: JobOptions, *, private: bool = False
) -> Job:
    return add(db, recording.project_id, title, options, recording_id=recording.id, private=private)


def retry(db: Session, actor: Account | None, job: Job) -> None:
    if job.private:
        raise ConflictError(
            "A command started this job, with its own keys and server. Run that command again."
        )
    if job.state == JobState.DONE or not job.can_retry:
        raise ConflictError("This job has nothing left to try again.")
    if not job.unfinished:
        _queue_again(job)
    _log(db, actor, job, "retried a job:")


def _queue_again(job: Job) -> None:
    job.state, job.attempt, job.queued_at = JobState.QUEUED, job.attempt + 1, now()
    job.message, job.finished_at, job.dismissed = "", None, False


def finish(
    db: Session, job_id: str, attempt: int, state: JobState, message: str, *, can_retry: bool = True
) -> None:
    """End an attempt, unless it has ended already."""
    db.exec(
        update(Job)
        .where(col(Job.id) == job_id, col(Job.attempt) == attempt, col(Job.state).in_(UNFINISHED))
        .values(
            state=state,
            message=message,
            can_retry=can_retry,
            fraction=None,
            seconds_left=None,
            finished_at=now(),
        )
    )


def cancel_for(db: Session, actor: Account, job: Job) -> None:
    cancel(db, job)
    _log(db, actor, job, "cancelled a job:")


def cancel(db: Session, job: Job) -> None:
    """The worker notices when it next reports progress."""
    finish(db, job.id, job.attempt, JobState.CANCELLED, "Cancelled.")


def dismiss(db: Session, actor: Account, job: Job) -> None:
    """Take a failure off the project's page. A file that never became a recording goes with it."""
    if job.unfinished:
        raise ConflictError("This job is still running. Cancel it first.")
    job.dismissed = True
    if job.kind == JobKind.PREPARE and job.recording_id is None:
        job.can_retry = False
        clear_incoming(job.id)
    _log(db, actor, job, "dismissed a job:")


def log_command(db: Session, job: Job) -> None:
    _log(db, None, job, "ran a job:")


def _log(db: Session, actor: Account | None, job: Job, action: str) -> None:
    activity.log(db, actor, job.project_id, action, job.kind, recording_id=job.recording_id)


def recent(db: Session, project_id: str) -> Sequence[Job]:
    query = select(Job).where(Job.project_id == project_id).order_by(col(Job.created_at).desc())
    return db.exec(query.limit(MAX_RECENT)).all()


def needing_attention(db: Session, project_id: str) -> list[Job]:
    """Jobs under way, and those that failed or were cancelled and are neither dismissed nor superseded."""
    query = select(Job).where(
        Job.project_id == project_id, or_(Job.state == JobState.DONE, ~col(Job.dismissed))
    )
    jobs = db.exec(query.order_by(col(Job.created_at))).all()
    latest = {job.title: job for job in jobs}
    stopped = {job.id for job in latest.values() if job.state != JobState.DONE}
    return [job for job in jobs if job.unfinished or job.id in stopped]
