from collections.abc import Sequence

from sqlmodel import Session, col, select, update
from sqlmodel.sql.expression import SelectOfScalar

from benchside.core.errors import ConflictError
from benchside.core.paths import clear_incoming
from benchside.core.settings import get_settings
from benchside.db import advisory_lock, fetch, insert
from benchside.db.tables import UNFINISHED, Account, Job, JobKind, JobState, Project, Recording, new_id, now
from benchside.jobs.destinations import called_by, record_servers
from benchside.jobs.identity import identity, work_options
from benchside.jobs.options import JobOptions, ModelJobOptions
from benchside.projects import activity
from benchside.projects.hosting import refuse_if_forbidden
from benchside.projects.service import model_for

STARTING = "Starting"  # a job's message until it reports on its own work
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
    job = Job(
        id=job_id or new_id(),
        project_id=project_id,
        recording_id=recording_id,
        kind=options.kind,
        title=title,
        options=options.model_dump(mode="json"),
        private=private,
    )
    if isinstance(options, ModelJobOptions):
        refuse_if_forbidden(db, project_id, options.model_name)
        job.own_model = options.model_name != model_for(fetch(db, Project, project_id), options.step)
    elif job.kind == JobKind.TRANSCRIBE:
        job.own_model = job.options["model"] != get_settings().whisper_model
    advisory_lock(db, f"{project_id} {identity(job)}")
    last = _last_like(db, job)
    same_work = last is not None and (work_options(last), last.private) == (job.options, job.private)
    if last is None or not same_work or last.state == JobState.DONE or not last.can_retry:
        record_servers(job)
        return insert(db, job)
    last.title, last.own_model = title, job.own_model
    if last.chain and not last.unfinished:
        # Asking for this one step does not revive the batch that it was once part of.
        last.chain, last.auto_continue = {}, False
    _queue_again(last)
    return last


def _last_like(db: Session, job: Job) -> Job | None:
    query = select(Job).filter_by(project_id=job.project_id, kind=job.kind)
    if job.recording_id:
        query = query.filter_by(recording_id=job.recording_id)
    wanted, newest_first = identity(job), db.exec(query.order_by(col(Job.created_at).desc())).all()
    return next((each for each in newest_first if identity(each) == wanted), None)


def add_for_recording(
    db: Session, recording: Recording, title: str, options: JobOptions, *, private: bool = False
) -> Job:
    return add(db, recording.project_id, title, options, recording_id=recording.id, private=private)


def retry(db: Session, actor: Account | None, job: Job) -> None:
    require_retryable(job)
    if job.unfinished:
        return
    for model in called_by(job):
        refuse_if_forbidden(db, job.project_id, model)
    _queue_again(job)
    log(db, actor, job, "retried a job:")


def require_retryable(job: Job) -> None:
    if job.private:
        raise ConflictError(
            "A command started this job, with its own keys and server. Run that command again."
        )
    if job.state == JobState.DONE or not job.can_retry:
        raise ConflictError("This job has nothing left to try again.")


def _queue_again(job: Job) -> None:
    if not job.unfinished:
        job.state, job.attempt, job.queued_at = JobState.QUEUED, job.attempt + 1, now()
        job.message, job.finished_at, job.dismissed = "", None, False
    record_servers(job)


def start_over(db: Session, job: Job, why: str) -> None:
    """Drop the attempt under way, with all that it has read. A command's job has no worker to go on with."""
    if job.private:
        finish(db, job.id, job.attempt, JobState.FAILED, f"Stopped, because {why}. Run the command again.")
    else:
        fresh = {"state": JobState.QUEUED, "message": "", "fraction": None, "seconds_left": None}
        unfinished = update(Job).filter_by(id=job.id).where(col(Job.state).in_(UNFINISHED))
        db.exec(unfinished.values(attempt=Job.attempt + 1, **fresh))


def update_attempt(db: Session, job_id: str, attempt: int, **values: object) -> bool:
    """Return False, and change nothing, if the attempt has ended or a later one has taken its place."""
    current = update(Job).filter_by(id=job_id, attempt=attempt).where(col(Job.state).in_(UNFINISHED))
    return bool(db.exec(current.values(values)).rowcount)


def finish(
    db: Session, job_id: str, attempt: int, state: JobState, message: str, *, can_retry: bool = True
) -> None:
    """End an attempt, unless it has ended already."""
    ended = {"fraction": None, "seconds_left": None, "finished_at": now()}
    update_attempt(db, job_id, attempt, state=state, message=message, can_retry=can_retry, **ended)


def cancel_for(db: Session, actor: Account, job: Job) -> None:
    _refuse_to_stop_erasing(job)
    cancel(db, job)
    log(db, actor, job, "cancelled a job:")


def cancel(db: Session, job: Job) -> None:
    """The worker notices when it next reports progress."""
    finish(db, job.id, job.attempt, JobState.CANCELLED, "Cancelled.")


def dismiss(db: Session, actor: Account, job: Job) -> None:
    """Take a failure off the project's page. A file that never became a recording or a track goes with it."""
    _refuse_to_stop_erasing(job)
    if job.unfinished:
        raise ConflictError("This job is still running. Cancel it first.")
    job.dismissed = True
    if job.kind == JobKind.TRACK or (job.kind == JobKind.PREPARE and job.recording_id is None):
        job.can_retry = False
        clear_incoming(job.id)
    log(db, actor, job, "dismissed a job:")


def _refuse_to_stop_erasing(job: Job) -> None:
    if job.must_finish:
        raise ConflictError("Erasing cannot be stopped or dismissed: it stays here until nothing is left.")


def log(db: Session, actor: Account | None, job: Job, action: str) -> None:
    activity.log(db, actor, job.project_id, action, job.kind, recording_id=job.recording_id)


def latest(db: Session, **fields: object) -> Job | None:
    return db.exec(select(Job).filter_by(**fields).order_by(col(Job.created_at).desc())).first()


def recent(db: Session, project_id: str) -> Sequence[Job]:
    query = select(Job).where(Job.project_id == project_id).order_by(col(Job.created_at).desc())
    return db.exec(query.limit(MAX_RECENT)).all()


def matching(
    project_id: str, states: Sequence[JobState] | None, recording_id: str | None
) -> SelectOfScalar[Job]:
    """The oldest come first, so that a new job does not shift the pages of a list."""
    query = select(Job).filter_by(project_id=project_id).order_by(col(Job.created_at), col(Job.id))
    query = query.where(col(Job.state).in_(states)) if states else query
    return query.filter_by(recording_id=recording_id) if recording_id else query


def needing_attention(
    db: Session, project_id: str, *kinds: JobKind, recording_id: str | None = None
) -> list[Job]:
    """Jobs under way, and those that failed or were cancelled and are neither dismissed nor superseded."""
    own = select(Job).where(Job.project_id == project_id).order_by(col(Job.created_at))
    jobs = db.exec(own.where(Job.state != JobState.DONE, ~col(Job.dismissed))).all()
    done: Sequence[Job] = ()
    # Most of a project's jobs are done, and only those that could supersede another are read.
    if ended := [job for job in jobs if not job.unfinished]:
        later = col(Job.kind).in_({job.kind for job in ended}) & (col(Job.created_at) >= ended[0].created_at)
        done = db.exec(own.where(Job.state == JobState.DONE, later)).all()
    latest = {identity(job): job for job in sorted([*jobs, *done], key=lambda job: job.created_at)}
    stopped = {job.id for job in latest.values() if job.state != JobState.DONE}
    of_kinds = (job for job in jobs if not kinds or job.kind in kinds)
    wanted = (job for job in of_kinds if recording_id in (None, job.recording_id))
    return [job for job in wanted if job.unfinished or job.id in stopped]
