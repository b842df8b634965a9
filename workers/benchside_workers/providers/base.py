from collections.abc import Callable, Collection
from contextvars import ContextVar
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Protocol, runtime_checkable

from benchside.core.errors import BenchsideError
from benchside.prompts.request import Applied, Request


@dataclass(frozen=True)
class Reply:
    """Without `applied`, the request's temperature and frames were used, and no cap or thinking level."""

    text: str
    model_version: str
    input_tokens: int = 0
    output_tokens: int = 0
    applied: Applied | None = field(default=None, compare=False)


class Failure(StrEnum):
    """Why a call gave no usable reply."""

    BLOCKED = "blocked"
    EMPTY = "empty"
    CUT_OFF = "cut_off"
    MALFORMED = "malformed"
    REFUSED = "refused"  # only this request is at fault, as when it is too long
    UNAVAILABLE = "unavailable"  # a fault in the server
    UNREACHABLE = "unreachable"
    TIMED_OUT = "timed_out"
    RATE_LIMITED = "rate_limited"
    QUOTA_SPENT = "quota_spent"  # it comes back with time or money, so the job pauses
    MISCONFIGURED = "misconfigured"  # a bad key or an unknown model: every call would fail alike


class CallError(BenchsideError):
    """`reply` is set if the call returned something and so was paid for."""

    def __init__(
        self, failure: Failure, message: str, *, retry_after: float | None = None, reply: Reply | None = None
    ) -> None:
        super().__init__(message)
        self.failure = failure
        self.retry_after = retry_after
        self.reply = reply


Admit = Callable[[Callable[[], Reply]], Reply]
"""Runs the function that sends one request to the model, once the owner's limits allow."""

when_sent: ContextVar[Callable[[], None]] = ContextVar("when_sent", default=lambda: None)
"""Called when the last byte of a request has left."""


def admit_immediately(send: Callable[[], Reply]) -> Reply:
    return send()


class Provider(Protocol):
    def generate(self, request: Request, admit: Admit = admit_immediately) -> Reply:
        """Make one attempt, from any thread, or raise `CallError`. The caller retries and checks JSON."""


@runtime_checkable
class Uploading(Protocol):
    def delete_uploads(self, recording_ids: Collection[str]) -> None:
        """Delete these recordings' temporary uploads, unless a call is using them."""
