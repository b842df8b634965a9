"""Records the videos that providers hold, so that all calls and workers share one copy of each."""

from collections.abc import Callable
from datetime import timedelta
from hashlib import sha256

from sqlmodel import col, delete, or_, select, update

from benchside.core.settings import get_settings
from benchside.db import transaction
from benchside.db.tables import HostedCopy, now
from benchside.jobs.locks import lock

EXPIRY_MARGIN = timedelta(minutes=15)  # so that a copy does not expire during a call


def digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()


def get_or_make(key: str, make: Callable[[], HostedCopy]) -> HostedCopy:
    """The usable copy with this digest. Where there is none, one caller makes it while the others wait."""
    if copy := _find_usable(key):
        return copy
    with lock(get_settings().home / "locks" / f"copy-{key}.lock"):
        return _find_usable(key) or save(make())


def save(copy: HostedCopy) -> HostedCopy:
    with transaction() as db:
        return db.merge(copy)


def expire(copy: HostedCopy) -> None:
    with transaction() as db:
        db.exec(update(HostedCopy).where(col(HostedCopy.id) == copy.id).values(usable_until=now()))


def forget(copy: HostedCopy) -> None:
    with transaction() as db:
        db.exec(delete(HostedCopy).where(col(HostedCopy.id) == copy.id))


def _find_usable(key: str) -> HostedCopy | None:
    until = col(HostedCopy.usable_until)
    unexpired = or_(until.is_(None), until > now() + EXPIRY_MARGIN)
    with transaction() as db:
        return db.exec(select(HostedCopy).where(HostedCopy.digest == key, unexpired)).first()
