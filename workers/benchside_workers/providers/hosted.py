"""What the providers that call a server have in common: keys, addresses and the wording of failures."""

import math
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit

from pydantic import SecretStr

from benchside.errors import BenchsideError
from benchside.formats.text import normalise
from benchside_workers.providers.base import CallError, Failure, Reply

TIMEOUT_SECONDS = 600

_MOST_DETAIL = 300
_REMEDIES = {
    Failure.BLOCKED: "Reword or skip this item, or choose another model.",
    Failure.EMPTY: "Try again, or choose another model.",
    Failure.CUT_OFF: "Try again, or choose a model with room for longer replies.",
    Failure.MALFORMED: "Try again. If it keeps happening, check the server's address.",
    Failure.REFUSED: "Shorten the request, or choose another model.",
    Failure.UNAVAILABLE: "Check the server's address and your connection, then try again.",
    Failure.RATE_LIMITED: "Wait a little, then try again.",
    Failure.QUOTA_SPENT: "Add credit or wait for the quota to renew, then try again.",
}


@dataclass(frozen=True)
class Service:
    """Words a server's failures. `setup` says what to check when every call would fail alike."""

    name: str
    setup: str
    key: SecretStr | None = None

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
        """Raise it `from None`: an SDK's own exception may quote the key, and tracebacks get logged."""
        quoted = f" ({self._quotable(str(detail))})" if detail else ""
        message = f"{self.name} {what}{quoted}. {remedy or _REMEDIES.get(failure, self.setup)}"
        return CallError(failure, message, retry_after=retry_after, reply=reply)

    def finished(self, reply: Reply) -> Reply:
        if not reply.text.strip():
            raise self.error(Failure.EMPTY, "sent an empty reply", reply=reply)
        return reply

    def _quotable(self, detail: str) -> str:
        if self.key:
            detail = detail.replace(self.key.get_secret_value(), "[key]")
        detail = normalise(detail).rstrip(".")
        return detail if len(detail) <= _MOST_DETAIL else f"{detail[:_MOST_DETAIL]}…"


def checked_key(key: SecretStr, variable: str) -> SecretStr:
    text = key.get_secret_value().strip()
    if not re.fullmatch(r"[!-~]+", text):
        raise BenchsideError(f"{variable} has a space or a character that no key has. Copy the key again.")
    return SecretStr(text)


def checked_url(url: str | None, variable: str) -> str | None:
    if url is None:
        return None
    try:
        parts = urlsplit(url.strip())
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.geturl()
    except ValueError:
        pass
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
    """Read a server's “58”, “58s” or date."""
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
