"""Starts a worker as a child process, and restarts it if it dies."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from typing import Self

from benchside.core.errors import BenchsideError

STARTUP_SECONDS = 10  # a worker that exits by itself sooner than this has failed to start
MAX_FAILED_STARTS = 3
STOPPED_FROM_OUTSIDE = (-signal.SIGKILL, os.EX_TEMPFAIL)  # killed, or cut off from the database


class WorkerProcess:
    """A worker process that ends when this one does. On SQLite, a second one only stands by."""

    def __init__(
        self,
        queues: Sequence[str] = (),
        job_id: str | None = None,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        arguments = ["job", job_id] if job_id else ["queues", *queues]
        self._command = [sys.executable, "-P", "-m", "benchside_workers", *arguments]
        self._environment = {**os.environ, **(environment or {})}
        self._private, self._failed_starts = job_id is not None, 0
        self._start()

    def _start(self) -> None:
        self._started_at = time.monotonic()
        # The worker gets a session of its own, so that Ctrl+C reaches only the command.
        self._process = subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=sys.stderr,
            env=self._environment,
            start_new_session=True,
        )

    def restart_if_dead(self) -> None:
        """Replace the process if it has died, unless it is private or keeps failing to start."""
        if self._process.poll() is None:
            return
        exited_early = time.monotonic() - self._started_at < STARTUP_SECONDS
        failed_start = exited_early and self._process.returncode not in STOPPED_FROM_OUTSIDE
        self._failed_starts = self._failed_starts + 1 if failed_start else 0
        if self._private or self._failed_starts >= MAX_FAILED_STARTS:
            raise BenchsideError(
                "The worker stopped. Unless it says why above, it may have run out of memory."
            )
        self._process.communicate()
        self._start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self._process.communicate()
