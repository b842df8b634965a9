import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing
from typing import NoReturn

from dbos import DBOS, DBOSConfig

from benchside.core.failures import once_there_is_room
from benchside.core.settings import get_settings
from benchside.db import engine, fetch, on_postgresql, transaction
from benchside.db.tables import Job
from benchside.jobs.queues import LANES, lanes_of
from benchside_workers.engine.attempt import Attempt
from benchside_workers.runner.execution import run_attempt
from benchside_workers.runner.sweep import sweep

# DBOS resumes only the workflows of its own version. Raise it when a workflow's order of steps changes:
# the sweep then starts unfinished jobs afresh.
WORKFLOW_VERSION = "1"
SWEEP_SECONDS = 0.25
POLL_SECONDS = 10  # seldom, since the sweep wakes a queue that has a job waiting


def work(worker_id: str, queues: Sequence[str]) -> NoReturn:
    """Take jobs from these queues until killed."""
    DBOS(
        config={
            "name": "benchside",
            "application_version": WORKFLOW_VERSION,
            "executor_id": worker_id,
            "log_level": "ERROR",
            **_storage(),
        }
    )
    lanes = lanes_of(queues)
    DBOS.listen_queues(lanes)
    DBOS.launch()
    for name, concurrency in LANES.items():
        DBOS.register_queue(name, worker_concurrency=concurrency, polling_interval_sec=POLL_SECONDS)
    while True:
        once_there_is_room(lambda: sweep(lanes))
        time.sleep(SWEEP_SECONDS)


def work_on(job_id: str) -> None:
    """Carry out one private job. It stays out of DBOS, where a worker without its keys could resume it."""
    with transaction() as db:
        attempt = Attempt(job_id, fetch(db, Job, job_id).attempt)
    run_attempt(attempt)


def _storage() -> DBOSConfig:
    if on_postgresql():
        # On the worker's own connections, so that DBOS is cut off with it.
        return {
            "system_database_url": engine().url.render_as_string(hide_password=False),
            "system_database_engine": engine(),
            "dbos_system_schema": f"workflows_{WORKFLOW_VERSION}",
            "use_listen_notify": False,
        }
    # A file of its own, since DBOS's polling would stall the pages' writes.
    path = get_settings().home / f"workflows-{WORKFLOW_VERSION}.sqlite"
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA journal_mode=WAL")
    return {"system_database_url": f"sqlite:///{path}"}
