"""A worker process, as the `benchside` command starts it: for some queues, or for one private job."""

import sys
from contextlib import nullcontext

from benchside.core.failures import exit_on_known_errors
from benchside.core.startup import end_with_parent, gc_paused

with gc_paused():
    from benchside.db import on_postgresql
    from benchside.jobs.locks import worker_lock
    from benchside_workers.runner import heartbeat


def main(mode: str, *names: str) -> None:
    """Takes `job ID` or `queues NAME…`."""
    end_with_parent()
    # A thread that holds the database's lock must get the interpreter back after each of its statements.
    sys.setswitchinterval(0.0005)
    job_id, queues = (names[0], ()) if mode == "job" else (None, names)
    worker_id = heartbeat.join(queues).id if on_postgresql() else "local"
    # On SQLite a second worker waits here, having loaded little, and takes over when the first one ends.
    with nullcontext() if queues and on_postgresql() else worker_lock(job_id):
        with gc_paused():
            from benchside_workers.runner import loop
        if job_id:
            loop.work_on(job_id)
        else:
            loop.work(worker_id, queues)


if __name__ == "__main__":
    with exit_on_known_errors():
        main(*sys.argv[1:])
