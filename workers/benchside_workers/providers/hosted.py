"""What the providers that call a server have in common: keys, addresses and the wording of failures."""

import math
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from urllib.parse import quote, urlsplit

import httpx2
from pydantic import SecretStr

from benchside.core.errors import BenchsideError
from benchside.core.text import normalise
from benchside_workers.providers.base import CallError, Failure, Reply, when_sent

TIMEOUT_SECONDS = 600
CONNECT_SECONDS = 10

_MAX_DETAIL_CHARACTERS = 800
_MAX_PAGE_CHARACTERS = 200  # of a gateway's web page, whose title says enough
_MIN_KEY_LENGTH = 8  # Local servers are given keys such as “none”, which also occur in replies.
_REMEDIES = {
    Failure.BLOCKED: "Reword or skip this item, or choose another model.",
    Failure.EMPTY: "Try again, or choose another model.",
    Failure.CUT_OFF: "Try again, or choose a model with room for longer replies.",
    Failure.MALFORMED: "Try again. If it keeps happening, check the server's address.",
    Failure.REFUSED: "Shorten the request, or choose another model.",
    Failure.UNAVAILABLE: "Try again later.",
    Failure.TIMED_OUT: "Try again, or lower the calls in flight in Settings.",
    Failure.UNREACHABLE: "Check the server's address and your connection, then try again.",
    Failure.RATE_LIMITED: "Set calls or tokens a minute in Settings to what your plan allows.",
    Failure.QUOTA_SPENT: "The job goes on by itself once there is quota or credit again.",
}


@dataclass(frozen=True)
class ServerErrors:
    """Builds one server's errors. `setup_advice` says what to check when every call would fail alike."""

    name: str
    setup_advice: str
    secrets: Callable[[], Iterable[str | None]]

    def error(
        self,
        failure: Failure,
        what: str,
        detail: object = None,
        *,
        remedy: str | None = None,
        retry_after: float | None = None,
        reply: Reply | None = None,
    ) -> CallError:
        """Raise the result `from None`: an SDK's exception may quote the key, and tracebacks get logged."""
        quoted = f" ({self._safe_detail(str(detail))})" if detail else ""
        message = f"{self.name} {what}{quoted}. {remedy or _REMEDIES.get(failure, self.setup_advice)}"
        return CallError(failure, message, retry_after=retry_after, reply=reply)

    def connection_error(self, cause: BaseException | None) -> CallError:
        if isinstance(cause, httpx2.ReadTimeout | httpx2.WriteTimeout):
            return self.error(Failure.TIMED_OUT, "did not answer in time")
        return self.error(Failure.UNREACHABLE, "could not be reached", cause)

    def require_text(self, reply: Reply) -> Reply:
        if not reply.text.strip():
            raise self.error(Failure.EMPTY, "sent an empty reply", reply=reply)
        return reply

    def redacted(self, text: str, min_length: int = _MIN_KEY_LENGTH) -> str:
        for secret in self.secrets():
            if secret and len(secret) >= min_length:
                text = text.replace(secret, "[key]").replace(quote(secret, safe=""), "[key]")
        return text

    def _safe_detail(self, detail: str) -> str:
        detail = normalise(self.redacted(detail, min_length=4)).rstrip(".")
        if detail.startswith("<") and len(detail) > _MAX_PAGE_CHARACTERS:
            return f"{detail[:_MAX_PAGE_CHARACTERS]}…"
        half = _MAX_DETAIL_CHARACTERS // 2  # The cause is as often at the end as at the start.
        return detail if len(detail) <= _MAX_DETAIL_CHARACTERS else f"{detail[:half]} … {detail[-half:]}"


def http_client() -> httpx2.Client:
    """Connections are not limited here, since the owner's limit on calls in flight does that."""
    return httpx2.Client(
        timeout=TIMEOUT_SECONDS,
        limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
        follow_redirects=True,
        event_hooks={"request": [_prepare_request]},
    )


def _prepare_request(request: httpx2.Request) -> None:
    def trace(event: str, _details: object) -> None:
        if event.endswith("send_request_body.complete"):
            when_sent.get()()

    # Gemini's SDK has one time-out for everything, and an unreachable host should fail sooner.
    timeout = {**request.extensions["timeout"], "connect": CONNECT_SECONDS}
    request.extensions = {**request.extensions, "timeout": timeout, "trace": trace}


def checked_key(key: SecretStr, variable: str) -> str:
    text = key.get_secret_value().strip()
    if not re.fullmatch(r"[!-~]+", text):
        raise BenchsideError(f"{variable} has a space or a character that no key has. Copy the key again.")
    return text


def checked_url(url: str | None, variable: str) -> str | None:
    if url is None:
        return None
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.geturl()
    raise BenchsideError(f"{variable} is not a web address. Write it in full, from http:// or https:// on.")


def failure_of_status(status: int) -> Failure:
    if status == 429:
        return Failure.RATE_LIMITED
    if status == 402:
        return Failure.QUOTA_SPENT
    if status in (408, 409, 499) or status >= 500:
        return Failure.UNAVAILABLE
    if status in (401, 403, 404, 405, 407, 410) or status < 400:
        return Failure.MISCONFIGURED
    return Failure.REFUSED


def seconds_to_wait(delay: str | None) -> float | None:
    """Parse a retry delay, which may be “58”, “58s” or a date."""
    if not delay:
        return None
    try:
        seconds = float(delay.removesuffix("s"))
    except ValueError:
        try:
            seconds = (parsedate_to_datetime(delay) - datetime.now(UTC)).total_seconds()
        except (TypeError, ValueError):
            return None
    return max(seconds, 0) if math.isfinite(seconds) else None
