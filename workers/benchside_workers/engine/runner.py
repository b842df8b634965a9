import logging
import sqlite3
import time
from contextlib import closing, suppress
from datetime import timedelta
from typing import NoReturn

from dbos import DBOS, SetWorkflowID
from filelock import Timeout
from sqlmodel import col, select

from benchside.db import fetch, transaction
from benchside.errors import BenchsideError, InputError
from benchside.jobs import service as jobs
from benchside.jobs.locks import worker_lock
from benchside.jobs.models import UNFINISHED, Job, JobState
from benchside.pipeline import service as pipeline
from benchside.settings import get_settings
from benchside.tables import now
from benchside_workers.engine.attempt import Attempt, CancelledError, Reporter
from benchside_workers.workflows import QUEUES, WORKFLOWS

# DBOS resumes only the workflows of its own version. Raise it when a workflow's order of steps changes:
# the sweep then starts unfinished jobs afresh.
WORKFLOW_VERSION = "1"
POLL_SECONDS = 0.1
SWEEP_SECONDS = 0.2
MAX_RECOVERIES = 10
TIME_TO_START = timedelta(seconds=30)

log = logging.getLogger(__name__)


def work() -> NoReturn:
    """Be the home's worker until killed."""
    _launch()
    while True:
        _sweep()
        time.sleep(SWEEP_SECONDS)


def work_on(job_id: str) -> None:
    """Carry out one private job. It stays out of DBOS, where a worker without its keys could resume it."""
    with transaction() as db:
        attempt = Attempt(job_id, fetch(db, Job, job_id).attempt)
    _carry_out(attempt)


@DBOS.workflow(name="job", max_recovery_attempts=MAX_RECOVERIES)
def _durably(attempt: Attempt) -> None:
    _carry_out(attempt)


def _carry_out(attempt: Attempt) -> None:
    try:
        Reporter(attempt)("Starting", None)
        _finish(attempt, JobState.DONE, WORKFLOWS[attempt.job().kind].run(attempt))
    except CancelledError:
        pass
    except BenchsideError as error:
        _finish(attempt, JobState.FAILED, str(error), can_retry=not isinstance(error, InputError))
    except Exception as error:
        log.exception("Job %s failed", attempt.job_id)
        message = f"Benchside met an unexpected {type(error).__name__}. The details are in the terminal."
        _finish(attempt, JobState.FAILED, message)


def _finish(attempt: Attempt, state: JobState, message: str, *, can_retry: bool = True) -> None:
    with transaction() as db:
        jobs.finish(db, attempt.job_id, attempt.number, state, message, can_retry=can_retry)
        # In the same transaction, so that a kill cannot fall between one step and the next.
        pipeline.carry_on(db, fetch(db, Job, attempt.job_id))


def _launch() -> None:
    # DBOS gets a file of its own, since its polling would stall the pages' writes.
    path = get_settings().home / f"workflows-{WORKFLOW_VERSION}.sqlite"
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA journal_mode=WAL")
    DBOS(
        config={
            "name": "benchside",
            "system_database_url": f"sqlite:///{path}",
            "application_version": WORKFLOW_VERSION,
            "executor_id": "local",
            "log_level": "ERROR",
        }
    )
    DBOS.launch()
    for name, concurrency in QUEUES.items():
        DBOS.register_queue(name, worker_concurrency=concurrency, polling_interval_sec=POLL_SECONDS)


def _sweep() -> None:
    """Bring the engine into line with the jobs table, which is the truth."""
    with transaction() as db:
        unfinished = db.exec(
            select(Job).where(col(Job.state).in_(UNFINISHED)).order_by(col(Job.created_at))
        ).all()
    for job in unfinished:
        attempt = Attempt(job.id, job.attempt)
        if job.private:
            _fail_if_abandoned(job, attempt)
        elif (workflow := DBOS.get_workflow_status(attempt.workflow_id)) is None:
            with SetWorkflowID(attempt.workflow_id):
                DBOS.enqueue_workflow(WORKFLOWS[job.kind].queue, _durably, attempt)
        elif workflow.status not in ("ENQUEUED", "PENDING"):
            _finish(
                attempt, JobState.FAILED, "The worker kept stopping during this job. It may need more memory."
            )


def _fail_if_abandoned(job: Job, attempt: Attempt) -> None:
    if job.state == JobState.RUNNING or now() - job.queued_at > TIME_TO_START:
        with suppress(Timeout), worker_lock(job.id).acquire(blocking=False):
            _finish(
                attempt, JobState.FAILED, "The command that ran this job has ended. Run it again to go on."
            )
