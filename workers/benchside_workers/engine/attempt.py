import threading
import time
from dataclasses import dataclass

from sqlalchemy import bindparam
from sqlmodel import col, select

from benchside.db import engine, fetch, transaction
from benchside.db.tables import UNFINISHED, Job, JobState
from benchside.jobs.service import update_attempt

REPORT_EVERY = 0.25
ESTIMATE_AFTER_SECONDS = 3.0
_CURRENT_ATTEMPT = select(Job.attempt).where(Job.id == bindparam("job"), col(Job.state).in_(UNFINISHED))


class CancelledError(Exception):
    """The job was cancelled, or a later attempt has taken its place."""


@dataclass(frozen=True)
class Attempt:
    """One try at a job. DBOS stores this with each workflow, so it holds ids only."""

    job_id: str
    number: int

    @property
    def workflow_id(self) -> str:
        return f"{self.job_id}.{self.number}"

    def job(self) -> Job:
        with transaction() as db:
            return fetch(db, Job, self.job_id)

    def stop_if_replaced(self) -> None:
        with engine().connect() as connection:
            if connection.scalar(_CURRENT_ATTEMPT, {"job": self.job_id}) != self.number:
                raise CancelledError


class Reporter:
    """A `Progress` that writes to the job's row, which is also how a cancellation is noticed."""

    def __init__(self, attempt: Attempt) -> None:
        self._attempt = attempt
        self._lock = threading.Lock()
        self._message: str | None = None
        self._reported_at = 0.0
        self._began = (0.0, 0.0)  # when the present message first appeared, and how much was done by then

    def __call__(self, message: str, fraction: float | None) -> None:
        with self._lock:
            now = time.monotonic()
            if message != self._message:
                self._message, self._began = message, (now, fraction or 0.0)
            elif now - self._reported_at < REPORT_EVERY:
                return
            self._write(message, fraction, self._seconds_left(now, fraction))
            self._reported_at = now

    def _seconds_left(self, now: float, fraction: float | None) -> float | None:
        began_at, began_with = self._began
        if fraction is None or fraction <= began_with or now - began_at < ESTIMATE_AFTER_SECONDS:
            return None
        return (now - began_at) * (1 - fraction) / (fraction - began_with)

    def _write(self, message: str, fraction: float | None, seconds_left: float | None) -> None:
        report = {"message": message, "fraction": fraction, "seconds_left": seconds_left}
        with transaction() as db:
            if not update_attempt(
                db, self._attempt.job_id, self._attempt.number, state=JobState.RUNNING, **report
            ):
                raise CancelledError
