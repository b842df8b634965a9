"""Decides when each of a job's calls to a hosted model may go."""

import threading
import time
from collections.abc import Callable, Hashable
from typing import NamedTuple

from benchside.core.model_names import ModelName
from benchside.prompts.request import Request
from benchside_workers.calls.slots import LEASE_SECONDS, SlotLease, SlotStore, Wait
from benchside_workers.calls.token_estimates import TokenEstimator, request_kind
from benchside_workers.engine.attempt import CancelledError
from benchside_workers.providers.base import CallError, Failure, Reply, when_sent

POLL_SECONDS = 0.2  # how soon another worker's call ending, or a changed limit, is noticed
# In minutes, so that they shrink with the minute in tests.
SHORTEST_PAUSE_SHOWN = 1 / 20
USUAL_HOLD = 1 / 6
MAX_HOLD_MINUTES = 60
LONGEST_QUOTA_WAIT = 15


class _SpentQuota(NamedTuple):
    wait: Wait
    minutes: int


class CallLimiter:
    def __init__(self, project_id: str, model: ModelName, minute: float) -> None:
        self._slots = SlotStore(project_id, str(model), minute)
        self._forecast = TokenEstimator(model)
        self._minute = minute
        self._flying: dict[SlotLease, Hashable] = {}
        self._quota: _SpentQuota | None = None
        self._shown = Wait(0)
        self._renewing = False
        self._lock = threading.Lock()
        self._turnstile = threading.Lock()  # one thread asks the database, and the rest queue behind it
        self._landed = threading.Event()

    @property
    def pause(self) -> str:
        """Why no call is being sent, if that has to last a while."""
        if quota := self._quota:
            return quota.wait.reason
        return self._shown.reason if self._shown.until > time.time() else ""

    def admit(self, request: Request, send: Callable[[], Reply], stopping: threading.Event) -> Reply:
        slot = self._wait_for_slot(request, stopping)
        when_sent.set(lambda: setattr(slot, "sent_at", time.time()))
        reply, failure = None, None
        try:
            reply = send()
        except CallError as error:
            reply, failure = error.reply, error
            raise
        finally:
            self._land(slot, request, reply, failure)
        return reply

    def heed(self, error: CallError) -> None:
        """Hold back every thread, and every worker, when a server says to wait."""
        now = time.time()
        if error.failure is Failure.QUOTA_SPENT:
            with self._lock:
                if self._quota is None or self._quota.wait.until <= now:
                    minutes = min(2 * self._quota.minutes, LONGEST_QUOTA_WAIT) if self._quota else 1
                    self._quota = _SpentQuota(Wait(now + minutes * self._minute, str(error)), minutes)
        elif error.retry_after is not None:
            self._show(self._slots.hold(now + min(error.retry_after, MAX_HOLD_MINUTES * self._minute)))
        elif error.failure is Failure.RATE_LIMITED:
            self._show(self._slots.hold(now + USUAL_HOLD * self._minute))

    def _wait_for_slot(self, request: Request, stopping: threading.Event) -> SlotLease:
        with self._turnstile:
            while not stopping.is_set():
                self._landed.clear()
                answer = self._quota_wait() or self._claim(request)
                if isinstance(answer, SlotLease):
                    self._shown = Wait(0)
                    self._take_off(answer, request)
                    return answer
                if not self._flying:
                    self._show(answer)
                self._landed.wait(min(answer.until - time.time(), POLL_SECONDS))
        raise CancelledError

    def _show(self, wait: Wait) -> None:
        if wait.until - time.time() > SHORTEST_PAUSE_SHOWN * self._minute:
            self._shown = wait

    def _quota_wait(self) -> Wait | None:
        """While the quota is spent, one call now and then finds out whether it is back."""
        if (quota := self._quota) is None:
            return None
        if self._flying:
            return Wait()
        return quota.wait if quota.wait.until > time.time() else None

    def _claim(self, request: Request) -> SlotLease | Wait:
        with self._lock:
            scouting = not self._forecast.knows(request) and request_kind(request) in self._flying.values()
        return self._slots.claim(self._forecast.of(request), scouting=scouting)

    def _take_off(self, slot: SlotLease, request: Request) -> None:
        with self._lock:
            self._flying[slot] = request_kind(request)
            if not self._renewing:
                self._renewing = True
                threading.Thread(target=self._renew_leases, daemon=True).start()

    def _land(self, slot: SlotLease, request: Request, reply: Reply | None, error: CallError | None) -> None:
        with self._lock:
            if reply:
                self._forecast.learn(request, reply)
            if reply or (error and error.failure not in (Failure.QUOTA_SPENT, Failure.RATE_LIMITED)):
                self._quota = None
        try:
            if error:
                self.heed(error)
            self._slots.release(slot, reply)
        finally:
            with self._lock:
                del self._flying[slot]
            self._landed.set()

    def _renew_leases(self) -> None:
        while True:
            time.sleep(min(LEASE_SECONDS, self._minute) / 4)
            with self._lock:
                flying = list(self._flying)
                self._renewing = bool(flying)
            if not flying:
                return
            self._slots.renew(flying)
