"""Limits on guessing passwords. They are counted in the database, so they hold across web processes."""

from datetime import timedelta

from sqlmodel import Session, col, delete, select

from benchside.core.errors import ThrottledError
from benchside.db import advisory_lock
from benchside.db.tables import FailedSignIn, now
from benchside.projects.tokens import digest

WINDOW = timedelta(minutes=15)
# The first is the one that people meet. It is per address, so that one guesser cannot lock a colleague out.
FOR_A_NAME_AT_AN_ADDRESS, FOR_AN_ADDRESS, FOR_A_NAME = 10, 50, 100


def count_attempt(db: Session, login: str, address: str) -> None:
    """A try is stored as failed before it is judged, so that many sent at once cannot all slip through."""
    advisory_lock(db, "sign in")
    db.exec(delete(FailedSignIn).where(col(FailedSignIn.created_at) < now() - WINDOW))
    name, here = col(FailedSignIn.login_hash) == digest(login), col(FailedSignIn.address) == address
    for tries, most in ((name & here, FOR_A_NAME_AT_AN_ADDRESS), (here, FOR_AN_ADDRESS), (name, FOR_A_NAME)):
        if db.exec(select(FailedSignIn.id).where(tries).offset(most - 1)).first():
            raise ThrottledError(f"Too many wrong passwords. Try again in {WINDOW.seconds // 60} minutes.")
    db.add(FailedSignIn(login_hash=digest(login), address=address))
    db.commit()


def reset(db: Session, login: str) -> None:
    db.exec(delete(FailedSignIn).where(col(FailedSignIn.login_hash) == digest(login)))
