import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from types import TracebackType
from typing import Self

from benchside.core.errors import BenchsideError

FALSE_START_SECONDS = 10


MAX_FALSE_STARTS = 3


STOPPED_FROM_OUTSIDE = (-signal.SIGKILL, os.EX_TEMPFAIL)  # killed, or cut off from the database


class WorkerProcess:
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
