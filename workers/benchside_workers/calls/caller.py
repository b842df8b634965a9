import random
import time
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial
from threading import Event
from typing import TypeVar

from benchside.core.errors import BenchsideError
from benchside.core.model_names import ModelName
from benchside.db import transaction
from benchside.jobs import destinations, spending
from benchside.projects.hosting import refuse_if_forbidden
from benchside.prompts.request import Request
from benchside_workers.calls.limiter import MAX_HOLD_MINUTES, CallLimiter
from benchside_workers.calls.log import CallLog
from benchside_workers.calls.pool import CancellablePool, current_stop_event
from benchside_workers.calls.replies import ReplyModel, parse_reply
from benchside_workers.engine.attempt import REPORT_EVERY, Attempt, CancelledError, Reporter
from benchside_workers.media.views import require_current
from benchside_workers.providers import open_provider
from benchside_workers.providers.base import CallError, Failure, Reply, Uploading

Unit = TypeVar("Unit")

MAX_TRIES = {
    Failure.UNAVAILABLE: 4,
    Failure.UNREACHABLE: 4,
    Failure.TIMED_OUT: 2,
    Failure.RATE_LIMITED: 8,
    Failure.MALFORMED: 2,
    Failure.EMPTY: 2,
}
SERVER_FAILURES = (Failure.UNAVAILABLE, Failure.UNREACHABLE, Failure.TIMED_OUT, Failure.RATE_LIMITED)
SLOW_SECONDS = 20
MAX_UNANSWERED = 10  # After this many requests in a row are given up, the server is taken to be down.


class ModelCaller:
    """Makes a job's model calls. `minute` is the seconds in a minute of any limit; tests shorten it."""

    def __init__(self, attempt: Attempt, model: str, *, minute: float = 60) -> None:
        self._attempt, self._model, self._minute = attempt, ModelName.parse(model), minute
        self._report = Reporter(attempt)
        self._provider = open_provider(self._model, self._report)
        self._log = CallLog(attempt.job_id, str(self._model))
        job = attempt.job()
        destinations.refuse_if_profile_moved(job, self._model)
        self._project_id = job.project_id
        self._limiter = CallLimiter(self._project_id, self._model, minute) if self._model.hosted else None
        self._unanswered: list[CallError] = []
        self._answered_at = 0.0

    def for_each(self, units: Sequence[Unit], work: Callable[[Unit], None], doing: str) -> list[CallError]:
        """Run `work` on the units in parallel, showing the message `doing`, and return the failures.
        Only a bad key, the budget or a server that is down stops the remaining units."""
        failures: dict[int, CallError] = {}

        def run_unit(position: int, unit: Unit) -> None:
            self._stop_if_down()
            try:
                work(unit)
            except CallError as error:
                if error.failure is Failure.MISCONFIGURED:
                    raise BenchsideError(str(error)) from error
                failures[position] = error

        pool = CancellablePool(partial(run_unit, position, unit) for position, unit in enumerate(units))
        self._supervise(pool, doing, lambda: pool.done / max(len(units), 1))
        return [failures[position] for position in sorted(failures)]

    def answered_units(self) -> set[str]:
        return self._log.answered_units()

    def delete_uploads(self, recording_ids: Collection[str]) -> None:
        """An upload that cannot be deleted expires by itself, so that is no failure."""
        if isinstance(self._provider, Uploading):
            with suppress(CallError):
                self._provider.delete_uploads(recording_ids)

    def ask_structured(self, schema: type[ReplyModel], unit: str, request: Request) -> ReplyModel:
        """A schema may nest objects and lists, but not mappings with free keys. The built-in model fills
        only flat objects of strings."""
        return parse_reply(self.ask(unit, request), schema)

    def ask(self, unit: str, request: Request) -> Reply:
        if reply := self._log.find_reply(unit, request):
            return reply
        if stop := current_stop_event():
            return self._ask_with_retries(unit, request, stop)
        # Outside `for_each`, this thread must stay free to show a pause and to notice Cancel.
        job, replies = self._attempt.job(), []
        pool = CancellablePool([lambda: replies.append(self.ask(unit, request))])
        self._supervise(pool, job.message, lambda: job.fraction)
        return replies[0]

    def _supervise(self, pool: CancellablePool, doing: str, fraction: Callable[[], float | None]) -> None:
        """Report progress until the pool ends. Calls in flight are paid for, so only Cancel drops them."""
        try:
            ended, message, resumed_at = False, doing, time.monotonic()
            while not ended:
                if pause_reason := self._limiter.pause_reason if self._limiter else "":
                    message, resumed_at = f"Paused: {pause_reason}", time.monotonic()
                else:
                    message = self._silence_since(resumed_at) or doing
                self._report(message, fraction())
                pool.grow_to(self._max_in_flight())
                started_at = time.monotonic()
                ended = pool.wait(REPORT_EVERY)
                if pause_reason:
                    self._log.add_pause(time.monotonic() - started_at)
        except BaseException as error:
            pool.stop(error)
            if self._limiter:
                self._limiter.abandon()
            raise
        if pool.error:
            raise pool.error
        if message != doing:
            self._report(doing, fraction())

    def _silence_since(self, resumed_at: float) -> str:
        if self._model.builtin or time.monotonic() - max(resumed_at, self._answered_at) < SLOW_SECONDS:
            return ""
        return (
            f"No reply from {self._model.label} for over {SLOW_SECONDS} seconds. "
            "It may be slow or stuck: wait, or cancel."
        )

    def _max_in_flight(self) -> int:
        if not self._model.hosted:
            return 1
        with transaction() as db:
            refuse_if_forbidden(db, self._project_id, self._model)
            return spending.limits_of(db, self._model.limits_name).in_flight

    def _stop_if_down(self) -> None:
        if len(unanswered := self._unanswered) >= MAX_UNANSWERED:
            raise BenchsideError(f"Stopped, because no calls are getting through. {unanswered[-1]}")

    def _ask_with_retries(self, unit: str, request: Request, stop: Event) -> Reply:
        tries: Counter[Failure] = Counter()
        answered_at = self._answered_at
        while not stop.is_set():
            try:
                return self._provider.generate(request, partial(self._admit, unit, request, stop))
            except CallError as error:
                self._log.record(unit, request, error.reply, error)
                if self._limiter:
                    self._limiter.back_off(error)  # The limiter has not seen it if an upload failed.
                if error.failure is Failure.QUOTA_SPENT:
                    stop.wait(self._minute)
                    continue
                if self._answered_at != answered_at:  # Other calls get through, so keep trying.
                    answered_at, tries[Failure.RATE_LIMITED] = self._answered_at, 0
                tries[error.failure] += 1
                if tries[error.failure] >= MAX_TRIES.get(error.failure, 1):
                    self._unanswered = [*self._unanswered, error] if error.failure in SERVER_FAILURES else []
                    raise
                if error.failure in SERVER_FAILURES:
                    stop.wait(self._backoff(tries[error.failure], error))
            except BenchsideError:
                if request.video:  # Its files may have been deleted for being out of date.
                    require_current(request.video.media)
                raise
        raise CancelledError

    def _backoff(self, tries: int, error: CallError) -> float:
        if error.retry_after:
            return min(error.retry_after, MAX_HOLD_MINUTES * self._minute)
        return 2.0 ** (tries - 1) * random.uniform(0.75, 1.25) * self._minute / 60

    def _admit(self, unit: str, request: Request, stop: Event, send: Callable[[], Reply]) -> Reply:
        def call() -> Reply:
            if request.video:  # It may have waited hours for its turn.
                require_current(request.video.media)
            self._attempt.stop_if_replaced()  # The request may hold words that have been excluded since.
            reply = send()
            self._answered_at, self._unanswered = time.monotonic(), []
            if request.schema:
                parse_reply(reply, request.schema)
            self._log.record(unit, request, reply)
            return reply

        return self._limiter.admit(request, call, stop) if self._limiter else call()
