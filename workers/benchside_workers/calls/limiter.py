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
MIN_SHOWN_PAUSE_MINUTES = 1 / 20
DEFAULT_HOLD_MINUTES = 1 / 6
MAX_HOLD_MINUTES = 60
MAX_QUOTA_WAIT_MINUTES = 15


class _SpentQuota(NamedTuple):
    wait: Wait
    minutes: int


class CallLimiter:
    def __init__(self, project_id: str, model: ModelName, minute: float) -> None:
        self._slots = SlotStore(project_id, model.limits_name, minute)
        self._estimator = TokenEstimator(model)
        self._minute = minute
        self._in_flight: dict[SlotLease, Hashable] = {}
        self._quota: _SpentQuota | None = None
        self._shown_wait = Wait(0)
        self._renewing = False
        self._lock = threading.Lock()
        self._claim_lock = threading.Lock()  # Only one thread at a time polls the database.
        self._call_ended = threading.Event()

    @property
    def pause_reason(self) -> str:
        """Why no call is being sent, or "" unless the pause is long enough to show."""
        if quota := self._quota:
            return quota.wait.reason
        return self._shown_wait.reason if self._shown_wait.until > time.time() else ""

    def admit(self, request: Request, send: Callable[[], Reply], stop_event: threading.Event) -> Reply:
        slot = self._wait_for_slot(request, stop_event)
        when_sent.set(lambda: setattr(slot, "sent_at", time.time()))
        reply, failure = None, None
        try:
            reply = send()
        except CallError as error:
            reply, failure = error.reply, error
            raise
        finally:
            self._finish(slot, request, reply, failure)
        return reply

    def abandon(self) -> None:
        """Free the slots of a stopped job's calls, whose replies may never come."""
        with self._claim_lock, self._lock:
            slots = list(self._in_flight)
        for slot in slots:
            self._slots.release(slot, None)

    def back_off(self, error: CallError) -> None:
        """Hold back every thread, and every worker, when a server says to wait and waiting can help."""
        now = time.time()
        if error.failure is Failure.QUOTA_SPENT:
            with self._lock:
                if self._quota is None or self._quota.wait.until <= now:
                    minutes = min(2 * self._quota.minutes, MAX_QUOTA_WAIT_MINUTES) if self._quota else 1
                    self._quota = _SpentQuota(Wait(now + minutes * self._minute, str(error)), minutes)
        elif error.failure is Failure.RATE_LIMITED or (
            error.failure is Failure.UNAVAILABLE and error.retry_after is not None
        ):
            seconds = DEFAULT_HOLD_MINUTES * self._minute if error.retry_after is None else error.retry_after
            self._show_if_long(self._slots.hold(now + min(seconds, MAX_HOLD_MINUTES * self._minute)))

    def _wait_for_slot(self, request: Request, stop_event: threading.Event) -> SlotLease:
        with self._claim_lock:
            while not stop_event.is_set():
                self._call_ended.clear()
                outcome = self._quota_wait() or self._claim(request)
                if isinstance(outcome, SlotLease):
                    self._shown_wait = Wait(0)
                    self._start(outcome, request)
                    return outcome
                if not self._in_flight:
                    self._show_if_long(outcome)
                self._call_ended.wait(min(outcome.until - time.time(), POLL_SECONDS))
        raise CancelledError

    def _show_if_long(self, wait: Wait) -> None:
        if wait.until - time.time() > MIN_SHOWN_PAUSE_MINUTES * self._minute:
            self._shown_wait = wait

    def _quota_wait(self) -> Wait | None:
        """While the quota is spent, only an occasional call is sent, to find out whether it is back."""
        if (quota := self._quota) is None:
            return None
        if self._in_flight:
            return Wait()
        return quota.wait if quota.wait.until > time.time() else None

    def _claim(self, request: Request) -> SlotLease | Wait:
        with self._lock:
            pending = request_kind(request) in self._in_flight.values() and not self._estimator.knows(request)
        return self._slots.claim(self._estimator.estimate(request), estimate_pending=pending)

    def _start(self, slot: SlotLease, request: Request) -> None:
        with self._lock:
            self._in_flight[slot] = request_kind(request)
            if not self._renewing:
                self._renewing = True
                threading.Thread(target=self._renew_leases, daemon=True).start()

    def _finish(
        self, slot: SlotLease, request: Request, reply: Reply | None, error: CallError | None
    ) -> None:
        with self._lock:
            if reply:
                self._estimator.observe(request, reply)
            if reply or (error and error.failure not in (Failure.QUOTA_SPENT, Failure.RATE_LIMITED)):
                self._quota = None
        try:
            if error:
                self.back_off(error)
            self._slots.release(slot, reply)
        finally:
            with self._lock:
                del self._in_flight[slot]
            self._call_ended.set()

    def _renew_leases(self) -> None:
        while True:
            time.sleep(min(LEASE_SECONDS, self._minute) / 4)
            with self._lock:
                slots = list(self._in_flight)
                self._renewing = bool(slots)
            if not slots:
                return
            self._slots.renew(slots)
