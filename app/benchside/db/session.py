"""The engine, its transactions and snapshots, and small helpers for reading and writing rows."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TypeVar

from sqlalchemy import URL, Connection, Engine, make_url
from sqlalchemy.exc import ArgumentError, DatabaseError
from sqlmodel import Session, SQLModel

from benchside.core.errors import BenchsideError, InputError, NotFoundError
from benchside.core.failures import explained
from benchside.core.settings import get_settings
from benchside.db import archive
from benchside.db.connections import open_engine

T = TypeVar("T", bound=SQLModel)


def engine() -> Engine:
    settings = get_settings()
    return _engine(settings.database_url, settings.home)


@cache
def _engine(url: str | None, home: Path) -> Engine:
    return open_engine(
        _parse_url(url) if url else URL.create("sqlite", database=str(home / "benchside.sqlite"))
    )


def _parse_url(text: str) -> URL:
    # The text is kept out of the error, since it holds a password.
    invalid = InputError("BENCHSIDE_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/DATABASE.")
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise invalid from None
    if url.get_backend_name() in ("postgresql", "postgres") and "@" not in (url.host or ""):
        return url.set(drivername="postgresql+psycopg")
    if url.drivername == "sqlite" and url.database:
        return url
    raise invalid


def on_postgresql() -> bool:
    return engine().dialect.name == "postgresql"


@contextmanager
def transaction() -> Iterator[Session]:
    """A session that commits if the block succeeds. Its rows stay readable afterwards."""
    with Session(engine(), expire_on_commit=False) as db:
        yield db
        db.commit()


@contextmanager
def short_step(db: Session) -> Iterator[None]:
    """Commit one step of a long task, then stand back, since SQLite has no queue of writers."""
    began = time.monotonic()
    yield
    db.commit()
    time.sleep(0 if on_postgresql() else time.monotonic() - began)


def insert(db: Session, row: T) -> T:
    """Write a row at once, so that the rows which refer to it can follow."""
    db.add(row)
    db.flush()
    return row


def fetch(db: Session, table: type[T], row_id: str | None) -> T:
    row = db.get(table, row_id) if row_id else None
    if row is None:
        raise NotFoundError(f"There is no such {table.__name__.lower()}.")
    return row


@contextmanager
def snapshot() -> Iterator[Connection]:
    """A connection that sees the database as it is now, whatever is written meanwhile."""
    with engine().connect() as connection:
        if on_postgresql():
            connection.execution_options(isolation_level="REPEATABLE READ")
        else:
            connection.exec_driver_sql("BEGIN")
        archive.revision_of(connection)  # The snapshot is taken at the first read.
        yield connection


def database_name() -> str:
    url = engine().url
    host = url.host or "this machine"
    return f"The database “{url.database}” on {host}" if on_postgresql() else str(url.database)


@contextmanager
def storage_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if known := explained(error):
            raise known from error
        raise BenchsideError(
            f"{get_settings().home}: {error.strerror}. Set BENCHSIDE_HOME to a folder that you can write to."
        ) from error
    except DatabaseError as error:
        if known := explained(error):
            raise known from error
        cause = str(error.orig).partition("\n")[0].rstrip(".")
        remedy = "the server and BENCHSIDE_DATABASE_URL" if on_postgresql() else "the file and its disk"
        raise BenchsideError(f"{database_name()} cannot be used: {cause}. Check {remedy}.") from error
