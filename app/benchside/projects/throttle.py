"""Limits on guessing passwords. They are counted in the database, so they hold across web processes."""

from datetime import timedelta

from sqlmodel import Session, col, delete, select

from benchside.core.errors import ThrottledError
from benchside.db import advisory_lock
from benchside.db.tables import FailedSignIn, now
from benchside.projects.tokens import digest

WINDOW = timedelta(minutes=15)
# People normally meet this limit first. It is per address, so that a guesser cannot lock a colleague out.
PER_NAME_AND_ADDRESS = 10
PER_ADDRESS, PER_NAME = 50, 100


def count_attempt(db: Session, login: str, address: str) -> None:
    """An attempt is stored as failed before it is checked, so that simultaneous ones are all counted."""
    advisory_lock(db, "sign in")
    db.exec(delete(FailedSignIn).where(col(FailedSignIn.created_at) < now() - WINDOW))
    by_name, by_address = col(FailedSignIn.login_hash) == digest(login), col(FailedSignIn.address) == address
    limits = (by_name & by_address, PER_NAME_AND_ADDRESS), (by_address, PER_ADDRESS), (by_name, PER_NAME)
    for failures, limit in limits:
        if db.exec(select(FailedSignIn.id).where(failures).offset(limit - 1)).first():
            raise ThrottledError(f"Too many wrong passwords. Try again in {WINDOW.seconds // 60} minutes.")
    db.add(FailedSignIn(login_hash=digest(login), address=address))
    db.commit()


def reset(db: Session, login: str) -> None:
    db.exec(delete(FailedSignIn).where(col(FailedSignIn.login_hash) == digest(login)))
