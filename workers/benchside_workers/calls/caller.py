import math
import random
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from benchside.core.errors import BenchsideError
from benchside.core.model_names import ModelName
from benchside.db import transaction
from benchside.jobs import spending
from benchside.projects.hosting import refuse_if_forbidden
from benchside.prompts.request import Request
from benchside_workers.calls.limiter import MAX_HOLD_MINUTES, CallLimiter
from benchside_workers.calls.log import CallLog
from benchside_workers.calls.pool import CancellablePool, current_stop_event
from benchside_workers.calls.replies import ReplyModel, parse_reply
from benchside_workers.engine.attempt import REPORT_EVERY, Attempt, CancelledError, Reporter
from benchside_workers.providers import open_provider
from benchside_workers.providers.base import CallError, Failure, Reply

Unit = TypeVar("Unit")

TRIES = {
    Failure.UNAVAILABLE: 4,
    Failure.UNREACHABLE: 4,
    Failure.TIMED_OUT: 2,
    Failure.RATE_LIMITED: 8,
    Failure.MALFORMED: 2,
    Failure.EMPTY: 2,
}
SERVER_TROUBLE = (Failure.UNAVAILABLE, Failure.UNREACHABLE, Failure.TIMED_OUT, Failure.RATE_LIMITED)
MOST_UNANSWERED = 10  # requests given up in a row, after which the server is taken to be down


class ModelCaller:
    """How a job talks to its model. Every limit and wait is counted in `minute`s, which tests shorten."""

    def __init__(self, attempt: Attempt, model: str, *, minute: float = 60) -> None:
        self._attempt, self._model, self._minute = attempt, ModelName.parse(model), minute
        self._report = Reporter(attempt)
        self._provider = open_provider(self._model, self._report)
        self._ledger = CallLog(attempt.job_id, str(self._model))
        self._project_id = attempt.job().project_id
        self._gate = CallLimiter(self._project_id, self._model, minute) if self._model.hosted else None
        self._unanswered: list[CallError] = []
        self._answered_at = 0.0

    @property
    def sees_video(self) -> bool:
        return self._provider.sees_video

    def each(self, units: Sequence[Unit], work: Callable[[Unit], None], doing: str) -> list[CallError]:
        """Do `work` on the units side by side, and return the failures. Only a bad key, the budget or a
        server that is down stops the rest."""
        failures: dict[int, CallError] = {}

        def attempt(position: int, unit: Unit) -> None:
            self._stop_if_down()
            try:
                work(unit)
            except CallError as error:
                if error.failure is Failure.MISCONFIGURED:
                    raise BenchsideError(str(error)) from error
                failures[position] = error

        crew = CancellablePool(partial(attempt, position, unit) for position, unit in enumerate(units))
        self._oversee(crew, doing, lambda: crew.done / max(len(units), 1))
        return [failures[position] for position in sorted(failures)]

    def ask_structured(self, schema: type[ReplyModel], unit: str, request: Request) -> ReplyModel:
        return parse_reply(self.ask(unit, request), schema)

    def ask(self, unit: str, request: Request) -> Reply:
        if reply := self._ledger.recall(unit, request):
            return reply
        if stopping := current_stop_event():
            return self._persist(unit, request, stopping)
        # Outside `each`, this thread must stay free to show a pause and to notice Cancel.
        job, replies = self._attempt.job(), []
        crew = CancellablePool([lambda: replies.append(self.ask(unit, request))])
        self._oversee(crew, job.message, lambda: job.fraction)
        return replies[0]

    def _oversee(self, crew: CancellablePool, doing: str, fraction: Callable[[], float | None]) -> None:
        """After an error, the calls in flight are waited for, since they are paid for. Not after Cancel."""
        try:
            ended = False
            while not ended:
                pause = self._gate.pause if self._gate else ""
                self._report(f"Paused: {pause}" if pause else doing, fraction())
                crew.grow_to(self._in_flight())
                began = time.monotonic()
                ended = crew.wait(REPORT_EVERY)
                if pause:
                    self._ledger.add_pause(time.monotonic() - began)
        except BaseException as error:
            crew.stop(error)
            raise
        if crew.error:
            raise crew.error

    def _in_flight(self) -> int:
        if not self._model.hosted:
            return 1
        with transaction() as db:
            refuse_if_forbidden(db, self._project_id, self._model)
            return spending.limits_of(db, str(self._model)).in_flight

    def _stop_if_down(self) -> None:
        if len(unanswered := self._unanswered) >= MOST_UNANSWERED:
            raise BenchsideError(f"Stopped, because no calls are getting through. {unanswered[-1]}")

    def _persist(self, unit: str, request: Request, stopping: threading.Event) -> Reply:
        tries: Counter[Failure] = Counter()
        answered_at = self._answered_at
        while not stopping.is_set():
            try:
                return self._provider.generate(request, partial(self._admit, unit, request, stopping))
            except CallError as error:
                self._ledger.record(unit, request, error.reply, error)
                if self._gate:
                    self._gate.heed(error)  # an upload's failure has not passed through it
                if error.failure is Failure.QUOTA_SPENT:
                    stopping.wait(self._minute)
                    continue
                if self._answered_at != answered_at:  # others get through, so this one's turn will come
                    answered_at, tries[Failure.RATE_LIMITED] = self._answered_at, 0
                tries[error.failure] += 1
                if tries[error.failure] >= TRIES.get(error.failure, 1):
                    self._unanswered = [*self._unanswered, error] if error.failure in SERVER_TROUBLE else []
                    raise
                if error.failure in SERVER_TROUBLE:
                    stopping.wait(self._backoff(tries[error.failure], error))
        raise CancelledError

    def _backoff(self, tries: int, error: CallError) -> float:
        if error.retry_after:
            return min(error.retry_after, MAX_HOLD_MINUTES * self._minute)
        return math.pow(2, tries - 1) * random.uniform(0.75, 1.25) * self._minute / 60

    def _admit(
        self, unit: str, request: Request, stopping: threading.Event, send: Callable[[], Reply]
    ) -> Reply:
        def send_and_keep() -> Reply:
            reply = send()
            self._answered_at, self._unanswered = time.monotonic(), []
            if request.schema:
                parse_reply(reply, request.schema)
            self._ledger.record(unit, request, reply)
            return reply

        return self._gate.admit(request, send_and_keep, stopping) if self._gate else send_and_keep()
