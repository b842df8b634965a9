"""A worker process, as the `benchside` command starts it: for the whole home, or for one private job."""

import os
import sys
import threading

from benchside.jobs.locks import worker_lock


def _end_with_parent() -> None:
    """Standard input closes however the parent ends. Jobs survive a kill, so nothing needs winding down."""
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(0)


def main(job_id: str | None = None) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    # A second worker waits here, having loaded next to nothing, and takes over when the first one ends.
    with worker_lock(job_id):
        from benchside_workers.engine import runner

        if job_id:
            runner.work_on(job_id)
        else:
            runner.work()


if __name__ == "__main__":
    main(*sys.argv[1:])
