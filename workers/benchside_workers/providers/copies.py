"""The record of video that providers hold, through which all calls and workers share one copy."""

from collections.abc import Callable
from datetime import timedelta
from hashlib import sha256

from sqlmodel import col, or_, select, update

from benchside.core.settings import get_settings
from benchside.db import transaction
from benchside.db.tables import HostedCopy, now
from benchside.jobs.locks import lock

MARGIN = timedelta(minutes=15)  # so that a copy does not expire during a call


def digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()


def shared(key: str, make: Callable[[], HostedCopy]) -> HostedCopy:
    """The usable copy with this digest. Where there is none, one caller makes it while the others wait."""
    if copy := _usable(key):
        return copy
    with lock(get_settings().home / "locks" / f"copy-{key}.lock"):
        return _usable(key) or keep(make())


def keep(copy: HostedCopy) -> HostedCopy:
    with transaction() as db:
        return db.merge(copy)


def retire(copy: HostedCopy) -> None:
    with transaction() as db:
        db.exec(update(HostedCopy).where(col(HostedCopy.id) == copy.id).values(usable_until=now()))


def _usable(key: str) -> HostedCopy | None:
    until = col(HostedCopy.usable_until)
    query = select(HostedCopy).where(HostedCopy.digest == key, or_(until.is_(None), until > now() + MARGIN))
    with transaction() as db:
        return db.exec(query).first()
