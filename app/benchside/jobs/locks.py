"""Locks that are released when their process dies: files beside SQLite, advisory locks on PostgreSQL."""

import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy import Engine, Executable, func, select

from benchside.core.settings import get_settings
from benchside.db import engine, on_postgresql

POLL_SECONDS = 0.05


class LockConnection:
    """The one connection that holds all of a process's locks, so that they are released together."""

    def __init__(self, database: Engine) -> None:
        self._connection = database.connect().execution_options(isolation_level="AUTOCOMMIT")
        self._connection.detach()
        self._mutex = threading.RLock()
        self._held: set[str] = set()  # PostgreSQL would grant these again, to any thread here

    def scalar(self, statement: Executable) -> Any:
        with self._mutex:
            return self._connection.scalar(statement)

    @contextmanager
    def holding(self, name: str, *, wait: bool) -> Iterator[None]:
        while not self._try_acquire(name):
            if not wait:
                raise Timeout(name)
            time.sleep(POLL_SECONDS)
        try:
            yield
        finally:
            with self._mutex:
                self._held.remove(name)
                self.scalar(select(func.pg_advisory_unlock(func.hashtextextended(name, 0))))

    def _try_acquire(self, name: str) -> bool:
        try_lock = select(func.pg_try_advisory_lock(func.hashtextextended(name, 0)))
        with self._mutex:
            if name in self._held or not self.scalar(try_lock):
                return False
            self._held.add(name)
            return True


lock_connection = cache(LockConnection)


def lock(path: Path, *, wait: bool = True) -> AbstractContextManager[object]:
    """Without `wait`, a lock that is already held raises `Timeout`."""
    if not on_postgresql():
        return FileLock(path, blocking=wait)
    home = get_settings().home  # Each machine may mount it somewhere else, so it is left out of the name.
    name = path.relative_to(home) if path.is_relative_to(home) else path
    return lock_connection(engine()).holding(name.as_posix(), wait=wait)


def worker_lock(job_id: str | None = None, *, wait: bool = True) -> AbstractContextManager[object]:
    """The lock of a private job's worker or, given no job, of the one worker of a home on SQLite."""
    return lock(get_settings().home / "locks" / f"{job_id or 'worker'}.lock", wait=wait)
