import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from typing import TypeVar

from benchside.errors import BenchsideError
from benchside.model_names import ModelName
from benchside.prompts.request import Request
from benchside_workers.calls.ledger import Ledger
from benchside_workers.calls.replies import Shape, parse
from benchside_workers.engine.attempt import REPORT_EVERY, Attempt, CancelledError, Reporter
from benchside_workers.providers import open_provider
from benchside_workers.providers.base import CallError, Failure, Reply

Unit = TypeVar("Unit")

TRIES = {Failure.UNAVAILABLE: 4, Failure.RATE_LIMITED: 6, Failure.MALFORMED: 2, Failure.EMPTY: 2}
WORTH_A_PAUSE = (Failure.UNAVAILABLE, Failure.RATE_LIMITED)
FATAL = (Failure.MISCONFIGURED, Failure.QUOTA_SPENT)


class Caller:
    """How a job talks to its model."""

    def __init__(self, attempt: Attempt, model: str) -> None:
        self._report = Reporter(attempt)
        self._provider = open_provider(ModelName.parse(model), self._report)
        self._ledger = Ledger(attempt.job_id, model)
        self._stopping = threading.Event()

    @property
    def sees_video(self) -> bool:
        return self._provider.sees_video

    def each(self, units: Sequence[Unit], work: Callable[[Unit], None], doing: str) -> list[CallError]:
        """Do `work` on the units side by side, and return the failures. Only a fatal one stops the rest."""

        def attempt(unit: Unit) -> CallError | None:
            try:
                work(unit)
            except CallError as error:
                if error.failure in FATAL:
                    raise BenchsideError(str(error)) from error
                return error
            return None

        pool = ThreadPoolExecutor(self._provider.concurrency)
        try:
            futures = [pool.submit(attempt, unit) for unit in units]
            pending = set(futures)
            while pending:
                self._report(doing, 1 - len(pending) / len(futures))
                done, pending = wait(pending, REPORT_EVERY, FIRST_EXCEPTION)
                for future in done:
                    future.result()
            return [error for future in futures if (error := future.result())]
        except BaseException:
            self._stopping.set()
            raise
        finally:
            pool.shutdown(cancel_futures=True)

    def ask_for(self, schema: type[Shape], unit: str, request: Request) -> Shape:
        return parse(self.ask(unit, request), schema)

    def ask(self, unit: str, request: Request) -> Reply:
        if reply := self._ledger.recall(unit, request):
            return reply
        tries = 0
        while True:
            tries += 1
            try:
                return self._call(unit, request)
            except CallError as error:
                self._ledger.record(unit, request, error.reply, error.failure)
                if tries >= TRIES.get(error.failure, 1):
                    raise
                if error.failure in WORTH_A_PAUSE:
                    self._stopping.wait(error.retry_after or 2 ** (tries - 1))

    def _call(self, unit: str, request: Request) -> Reply:
        if self._stopping.is_set():
            raise CancelledError
        reply = self._provider.generate(request)
        if request.schema:
            parse(reply, request.schema)
        self._ledger.record(unit, request, reply)
        return reply
