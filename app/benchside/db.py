import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from filelock import FileLock
from sqlalchemy import Engine, create_engine, event
from sqlmodel import Session, SQLModel

from benchside import schema
from benchside.bundled import bundled
from benchside.errors import BenchsideError, NotFoundError
from benchside.settings import get_settings

T = TypeVar("T", bound=SQLModel)


def engine() -> Engine:
    settings = get_settings()
    return _engine(settings.database_url or f"sqlite:///{settings.home / 'benchside.sqlite'}")


@cache
def _engine(url: str) -> Engine:
    made = create_engine(url, max_overflow=-1)
    if made.dialect.name == "sqlite":
        event.listen(made, "connect", _configure_sqlite)
    return made


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in ("busy_timeout=30000", "journal_mode=WAL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


@contextmanager
def transaction() -> Iterator[Session]:
    """A session that commits if the block succeeds. Its rows stay readable afterwards."""
    with Session(engine(), expire_on_commit=False) as db:
        yield db
        db.commit()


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


def alembic_config() -> Config:
    config = Config(attributes={"engine": engine(), "metadata": schema.metadata})
    config.set_main_option("script_location", str(bundled("migrations")).replace("%", "%%"))
    return config


def open_home() -> None:
    """Create the home if it is new, and bring its database up to date."""
    home = get_settings().home
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(home / "migrate.lock"):
            command.upgrade(alembic_config(), "head")
    except OSError as error:
        raise BenchsideError(
            f"{home}: {error.strerror}. Set BENCHSIDE_HOME to a folder that you can write to."
        ) from error
    except CommandError as error:
        raise BenchsideError(f"{home} was written by a newer Benchside. Upgrade to open it.") from error
