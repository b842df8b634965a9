"""A worker process, as the `benchside` command starts it: for some queues, or for one private job."""

import sys
from contextlib import nullcontext

from benchside.starting import end_with_parent, loading

with loading():
    from benchside.db import on_postgresql
    from benchside.jobs.locks import worker_lock
    from benchside_workers.engine import lifeline


def main(mode: str, *names: str) -> None:
    """Takes `job ID` or `queues NAME…`."""
    end_with_parent()
    job_id, queues = (names[0], ()) if mode == "job" else (None, names)
    worker_id = lifeline.join(queues).id if on_postgresql() else "local"
    # On SQLite a second worker waits here, having loaded little, and takes over when the first one ends.
    with nullcontext() if queues and on_postgresql() else worker_lock(job_id):
        with loading():
            from benchside_workers.engine import runner
        if job_id:
            runner.work_on(job_id)
        else:
            runner.work(worker_id, queues)


if __name__ == "__main__":
    main(*sys.argv[1:])
