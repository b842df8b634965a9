"""Starting worker processes, and waiting for what they do."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping
from types import TracebackType
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from benchside.db import fetch, transaction
from benchside.errors import BenchsideError
from benchside.jobs import service as jobs
from benchside.jobs.models import Job, JobState

POLL_SECONDS = 0.2
FALSE_START_SECONDS = 10
MAX_FALSE_STARTS = 3


class Worker:
    """A worker process that ends when this one does. If the home has a worker already, it only stands by."""

    def __init__(self, job_id: str | None = None, environment: Mapping[str, str] | None = None) -> None:
        self._command = [sys.executable, "-P", "-m", "benchside_workers", *filter(None, [job_id])]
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
        self._false_starts = self._false_starts + 1 if brief else 0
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
    with Worker(job.id, environment) if job.private else Worker() as worker:
        try:
            return _watch(job, worker)
        except KeyboardInterrupt:
            with transaction() as db:
                jobs.cancel(db, job)
            raise
        except BenchsideError as error:
            with transaction() as db:
                # A private worker also ends when its job does, and then this changes nothing.
                jobs.finish(db, job.id, job.attempt, JobState.FAILED, str(error))
                return fetch(db, Job, job.id)


def require_done(job: Job) -> None:
    if job.state != JobState.DONE:
        raise BenchsideError(job.message)


def _watch(job: Job, worker: Worker) -> Job:
    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task, said = bar.add_task(job.title, total=None), ""
        while job.unfinished:
            if job.message and job.message != said and not console.is_terminal:
                print(said := job.message, file=sys.stderr)
            bar.update(task, description=job.message or job.title, total=1, completed=job.fraction or 0)
            time.sleep(POLL_SECONDS)
            worker.revive()
            with transaction() as db:
                job = fetch(db, Job, job.id)
    return job
