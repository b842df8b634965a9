"""One attempt at a job, from its start to its result."""

import logging

from dbos import DBOS

from benchside.core.errors import InputError
from benchside.core.failures import explained, once_there_is_room
from benchside.db import fetch, transaction
from benchside.db.tables import Job, JobState, Recording
from benchside.jobs import service as jobs
from benchside.operations import pipeline
from benchside.recordings.locks import lock_recording
from benchside_workers.engine.attempt import Attempt, CancelledError, Reporter
from benchside_workers.workflows import WORKFLOWS

MAX_RECOVERIES = 25

log = logging.getLogger(__name__)


@DBOS.workflow(name="job", max_recovery_attempts=MAX_RECOVERIES)
def run_durably(attempt: Attempt) -> None:
    run_attempt(attempt)


def run_attempt(attempt: Attempt) -> None:
    try:
        Reporter(attempt)(jobs.STARTING, None)
        finish(attempt, JobState.DONE, WORKFLOWS[attempt.job().kind](attempt))
    except CancelledError:
        pass
    except Exception as error:
        if (known := explained(error)) is None:
            log.exception("Job %s failed", attempt.job_id)
        unexpected = f"Benchside met an unexpected {type(error).__name__}. The details are in the terminal."
        message, can_retry = str(known or unexpected), not isinstance(known, InputError)
        once_there_is_room(lambda: finish(attempt, JobState.FAILED, message, can_retry=can_retry))


def finish(attempt: Attempt, state: JobState, message: str, *, can_retry: bool = True) -> None:
    with transaction() as db:
        if (job := db.get(Job, attempt.job_id)) is None:
            return
        if job.auto_continue and job.recording_id:
            # Two of a recording's jobs that ended together would each leave the next step to the other.
            lock_recording(db, fetch(db, Recording, job.recording_id))
        jobs.finish(db, job.id, attempt.number, state, message, can_retry=can_retry)
        db.refresh(job)
        # In the same transaction, so that a kill cannot fall between one step and the next.
        pipeline.start_next(db, job)
