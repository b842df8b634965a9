"""Starting worker processes, and waiting for what they do."""

import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from benchside.core.errors import BenchsideError
from benchside.db import fetch, on_postgresql, transaction
from benchside.db.tables import Job, JobState
from benchside.jobs import live_workers
from benchside.jobs import service as jobs
from benchside.jobs.queues import QUEUES, queue_of
from benchside.jobs.worker_process import WorkerProcess

POLL_SECONDS = 0.1


def wait_for(job: Job, environment: Mapping[str, str] | None = None) -> Job:
    """Show a job's progress until it ends. Ctrl+C cancels it. `environment` is for a private job's worker."""
    return wait_for_all([job], environment)[0]


def wait_for_all(waiting: Sequence[Job], environment: Mapping[str, str] | None = None) -> list[Job]:
    """Wait for several jobs of one kind, which share one worker."""
    with transaction() as db:
        for job in waiting:
            jobs.log(db, None, job, "ran a job:")
    with ExitStack() as stack:
        worker: WorkerProcess | None = None

        def ensure_worker() -> None:
            nonlocal worker
            if worker:
                worker.restart_if_dead()
            elif needed := _worker_for(waiting[0], environment):
                worker = stack.enter_context(needed)

        try:
            return [_watch(job, ensure_worker) for job in waiting]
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


def _worker_for(job: Job, environment: Mapping[str, str] | None) -> WorkerProcess | None:
    if job.private:
        return WorkerProcess(job_id=job.id, environment=environment)
    if not on_postgresql():
        return WorkerProcess(list(QUEUES))
    # Where the lab has a machine for this work, the command leaves it to that one.
    queue = queue_of(job.kind)
    is_served = any(queue in worker.queues for worker in live_workers.list_all())
    return None if is_served else WorkerProcess([queue])


def _watch(job: Job, ensure_worker: Callable[[], None]) -> Job:
    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task, printed = bar.add_task(job.title, total=None), ""
        while job.unfinished:
            doing = job.title if job.message in ("", jobs.STARTING) else job.message
            if doing != printed and not console.is_terminal:
                print(printed := doing, file=sys.stderr)
            bar.update(task, description=doing, total=1, completed=job.fraction or 0)
            ensure_worker()
            time.sleep(POLL_SECONDS)
            with transaction() as db:
                job = fetch(db, Job, job.id)
    return job
