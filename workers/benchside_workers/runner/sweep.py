"""Brings DBOS into line with the jobs table, which is the source of truth."""

from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta

from dbos import DBOS, SetWorkflowID
from filelock import Timeout
from sqlmodel import col, select

from benchside.db import engine, on_postgresql
from benchside.db.tables import UNFINISHED, Job, JobState, now
from benchside.jobs import live_workers
from benchside.jobs.destinations import MODEL_COLUMNS, language_models
from benchside.jobs.locks import worker_lock
from benchside.jobs.queues import lane_of
from benchside_workers.engine.attempt import Attempt
from benchside_workers.runner.execution import finish, run_durably

TIME_TO_START = timedelta(seconds=30)

_UNFINISHED = (
    select(Job.id, Job.attempt, Job.kind, Job.private)
    .add_columns(*MODEL_COLUMNS)
    .where(col(Job.state).in_(UNFINISHED))
    .order_by(col(Job.created_at))
)


def sweep(queues: Collection[str]) -> None:
    """Every worker sweeps every job. `queues` are those that this one takes from."""
    with engine().connect() as connection:
        unfinished = connection.execute(_UNFINISHED).all()
    if on_postgresql():
        live_workers.disconnect_dead()  # first, since the rest may need a row that one of them holds
    shared = {
        Attempt(job.id, job.attempt): lane_of(job.kind, language_models([job.model, job.judge]))
        for job in unfinished
        if not job.private
    }
    ids = [attempt.workflow_id for attempt in shared]
    found = DBOS.list_workflows(workflow_ids=ids, load_input=False, load_output=False) if ids else []
    workflows, waiting = {workflow.workflow_id: workflow for workflow in found}, set()
    for attempt, queue in shared.items():
        if (workflow := workflows.get(attempt.workflow_id)) is None:
            with SetWorkflowID(attempt.workflow_id):
                DBOS.enqueue_workflow(queue, run_durably, attempt)
        if workflow is None or workflow.status == "ENQUEUED":
            waiting.add(workflow.queue_name if workflow and workflow.queue_name else queue)
        elif workflow.status != "PENDING":
            message = "The worker kept stopping during this job. It may need more memory."
            finish(attempt, JobState.FAILED, message)
    for queue in waiting.intersection(queues):
        DBOS.wake_queue(queue)
    if on_postgresql():
        _take_over({str(each.executor_id) for each in workflows.values() if each.status == "PENDING"})
    for job in unfinished:
        if job.private:
            _fail_if_abandoned(Attempt(job.id, job.attempt))


def _take_over(busy_worker_ids: set[str]) -> None:
    if dead := busy_worker_ids and busy_worker_ids - {worker.id for worker in live_workers.list_all()}:
        live_workers.disconnect_dead()
        DBOS.recover_workflows(sorted(dead))


def _fail_if_abandoned(attempt: Attempt) -> None:
    job = attempt.job()
    if job.state == JobState.RUNNING or now() - job.queued_at > TIME_TO_START:
        with suppress(Timeout), worker_lock(job.id, wait=False):
            message = "The command that ran this job has ended. Run it again to go on."
            finish(attempt, JobState.FAILED, message)
