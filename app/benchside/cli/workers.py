"""Starting worker processes, and waiting for what they do."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from types import TracebackType
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from benchside.activity import log
from benchside.db import fetch, on_postgresql, transaction
from benchside.errors import BenchsideError
from benchside.jobs import presence
from benchside.jobs import service as jobs
from benchside.jobs.models import Job, JobState
from benchside.jobs.queues import QUEUES, queue_of

POLL_SECONDS = 0.1
FALSE_START_SECONDS = 10
MAX_FALSE_STARTS = 3
STOPPED_FROM_OUTSIDE = (-signal.SIGKILL, os.EX_TEMPFAIL)  # killed, or cut off from the database


class Worker:
    """A worker process that ends when this one does. On SQLite, a second one only stands by."""

    def __init__(
        self,
        queues: Sequence[str] = (),
        job_id: str | None = None,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        work = ["job", job_id] if job_id else ["queues", *queues]
        self._command = [sys.executable, "-P", "-m", "benchside_workers", *work]
        self._environment = {**os.environ, **(environment or {})}
        self._private, self._false_starts = job_id is not None, 0
        self._start()

    def _start(self) -> None:
        self._started_at = time.monotonic()
        # In a session of its own, so that Ctrl+C reaches the command alone.
        self._process = subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=sys.stderr,
            env=self._environment,
            start_new_session=True,
        )

    def revive(self) -> None:
        """Replace the process if it has died, unless that would only go on for ever."""
        if self._process.poll() is None:
            return
        brief = time.monotonic() - self._started_at < FALSE_START_SECONDS
        false_start = brief and self._process.returncode not in STOPPED_FROM_OUTSIDE
        self._false_starts = self._false_starts + 1 if false_start else 0
        if self._private or self._false_starts >= MAX_FALSE_STARTS:
            raise BenchsideError(
                "The worker stopped. Unless it says why above, it may have run out of memory."
            )
        self._process.communicate()
        self._start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        self._process.communicate()


def wait_for(job: Job, environment: Mapping[str, str] | None = None) -> Job:
    """Show a job's progress until it ends. Ctrl+C cancels it. `environment` is for a private job's worker."""
    return wait_for_all([job], environment)[0]


def wait_for_all(waiting: Sequence[Job], environment: Mapping[str, str] | None = None) -> list[Job]:
    """The same for jobs of one kind, with one worker."""
    with transaction() as db:
        for job in waiting:
            log.note(db, job.project_id, None, "ran a job:", job.kind, recording_id=job.recording_id)
    with ExitStack() as started:
        worker: Worker | None = None

        def keep_a_worker() -> None:
            nonlocal worker
            if worker:
                worker.revive()
            elif needed := _worker_for(waiting[0], environment):
                worker = started.enter_context(needed)

        try:
            return [_watch(job, keep_a_worker) for job in waiting]
        except KeyboardInterrupt:
            with transaction() as db:
                for job in waiting:
                    jobs.cancel(db, job)
            raise
        except BenchsideError as error:
            with transaction() as db:
                # A private worker also ends when its job does, and then this changes nothing.
                for job in waiting:
                    jobs.finish(db, job.id, job.attempt, JobState.FAILED, str(error))
                return [fetch(db, Job, job.id) for job in waiting]


def require_done(job: Job) -> None:
    if job.state != JobState.DONE:
        raise BenchsideError(job.message)


def _worker_for(job: Job, environment: Mapping[str, str] | None) -> Worker | None:
    if job.private:
        return Worker(job_id=job.id, environment=environment)
    if not on_postgresql():
        return Worker(list(QUEUES))
    # Where the lab has a machine for this work, the command leaves it to that one.
    queue = queue_of(job.kind)
    return None if any(queue in worker.queues for worker in presence.workers()) else Worker([queue])


def _watch(job: Job, keep_a_worker: Callable[[], None]) -> Job:
    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task, said = bar.add_task(job.title, total=None), ""
        while job.unfinished:
            if job.message and job.message != said and not console.is_terminal:
                print(said := job.message, file=sys.stderr)
            bar.update(task, description=job.message or job.title, total=1, completed=job.fraction or 0)
            keep_a_worker()
            time.sleep(POLL_SECONDS)
            with transaction() as db:
                job = fetch(db, Job, job.id)
    return job
